import { Column, Entity, JoinColumn, OneToOne, PrimaryColumn } from 'typeorm';
import type { Purpose, Review, Status } from '#engine';
import type { Identifier } from './identifiers';

// Events, payloads and outbox rows have no entity: they are written and read in batches, by one statement each.

/** Whom a stream is about, and the digest that recognises a repeated case. Erasure deletes it. */
@Entity('subjects')
class SubjectEntity {
  @PrimaryColumn('uuid', { name: 'stream_id' }) streamId!: string;
  @Column('text') identity!: string;
  @Column('text', { name: 'case_id' }) caseId!: string;
  @Column('text', { name: 'patient_id', nullable: true }) patientId!: string | null;
  @Column('text', { name: 'encounter_id', nullable: true }) encounterId!: string | null;
  @Column('jsonb') identifiers!: Identifier[];
}

/** A stream's head, and its row in lists: a projection of its events. */
@Entity('streams')
export class StreamEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint') position!: string;
  @Column('text') workflow!: string;
  @Column('text') purpose!: Purpose;
  /** Rises each time that its input is sent. */
  @Column('bigint') precedence!: string;
  @Column('uuid', { name: 'fork_of', nullable: true }) forkOf!: string | null;
  @Column('timestamptz', { name: 'opened_at' }) openedAt!: Date;
  @Column('timestamptz', { name: 'updated_at' }) updatedAt!: Date;
  @Column('integer') sequence!: number;
  @Column('text') head!: string;
  @Column('text') status!: Status;
  @Column('integer', { name: 'prompt_tokens' }) promptTokens!: number;
  @Column('integer', { name: 'completion_tokens' }) completionTokens!: number;
  @Column('double precision') cost!: number;
  @Column('text', { nullable: true }) headline!: string | null;
  @Column('double precision', { nullable: true }) risk!: number | null;
  @Column('boolean', { nullable: true }) dissent!: boolean | null;
  @Column('text', { array: true, nullable: true }) departments!: string[] | null;
  @Column('integer', { nullable: true }) rounds!: number | null;
  @Column('text', { nullable: true }) panel!: string | null;
  @Column('text', { nullable: true }) ward!: string | null;
  @Column('text', { nullable: true }) review!: Review['decision'] | null;

  @OneToOne(() => SubjectEntity, { createForeignKeyConstraints: false })
  @JoinColumn({ name: 'id', referencedColumnName: 'streamId' })
  subject!: SubjectEntity | null;
}

/** A pinned value, such as settings or prompts, by its digest. */
@Entity('artifacts')
export class ArtifactEntity {
  @PrimaryColumn('text') digest!: string;
  @Column('text') body!: string;
}

@Entity('checkpoints')
export class CheckpointEntity {
  @PrimaryColumn('integer') number!: number;
  @Column('text') body!: string;
  @Column('text') signature!: string;
}

@Entity('holds')
export class HoldEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text', { name: 'case_id', nullable: true }) caseId!: string | null;
  /** The patient's reference and identifiers when the hold was placed. */
  @Column('text', { nullable: true }) patient!: string | null;
  @Column('jsonb') identifiers!: Identifier[];
  @Column('timestamptz', { name: 'placed_at' }) placedAt!: Date;
  @Column('text', { name: 'placed_by' }) placedBy!: string;
  @Column('text', { nullable: true }) reason!: string | null;
}

export const ENTITIES = [SubjectEntity, StreamEntity, ArtifactEntity, CheckpointEntity, HoldEntity];
