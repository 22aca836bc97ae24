import type { DataSource, SelectQueryBuilder } from 'typeorm';
import type { Review, Status, Summary } from '#engine';
import type { Head } from './chain';
import { StreamEntity } from './entities';
import { PROJECTION_COLUMNS, projectionRow, SET_PROJECTION, type Projection } from './projection';

export interface ListFilter {
  readonly workflows?: readonly string[];
  readonly status?: Status;
  readonly caseId?: string;
  readonly patientId?: string;
  readonly minRisk?: number;
  readonly maxRisk?: number;
  readonly dissent?: boolean;
  readonly department?: string;
  readonly forkOf?: string;
  /** Forks are left out unless asked for, or `forkOf` is given. */
  readonly includeForks?: boolean;
  readonly limit: number;
  /** The `nextCursor` of the page before. */
  readonly cursor?: string;
}

/** A deliberation in a list. An erased one has no ids of its case, and no summary. */
export interface ListRow extends Summary {
  readonly deliberationId: string;
  readonly caseId?: string;
  readonly patientId?: string;
  readonly encounterId?: string;
  readonly workflow: string;
  readonly status: Status;
  readonly forkOf?: string;
  readonly openedAt: string;
  readonly updatedAt: string;
  readonly events: number;
  readonly tokens: { readonly prompt: number; readonly completion: number };
  readonly cost: number;
  readonly review?: Review['decision'];
}

export interface ListPage {
  readonly rows: ListRow[];
  readonly nextCursor?: string;
}

export interface StreamPosition extends Head {
  readonly status: Status;
}

/** As an array, so that the planner starts from the few subjects, and never walks all streams to find them. */
function ofSubjects(condition: string): string {
  return `stream.id = ANY(ARRAY(SELECT stream_id FROM subjects WHERE ${condition}))`;
}

const CONDITIONS: Partial<Record<keyof ListFilter, string>> = {
  workflows: 'stream.workflow = ANY(:workflows)',
  status: 'stream.status = :status',
  caseId: ofSubjects('case_id = :caseId'),
  patientId: ofSubjects('patient_id = :patientId'),
  minRisk: 'stream.risk >= :minRisk',
  maxRisk: 'stream.risk <= :maxRisk',
  dissent: 'stream.dissent = :dissent',
  department: ':department = ANY(stream.departments)',
  forkOf: 'stream.forkOf = :forkOf',
  cursor: 'stream.position < :cursor',
};

/** Finds streams, from the projection. */
export class Directory {
  constructor(private readonly dataSource: DataSource) {}

  /** Newest first. */
  async list(filter: ListFilter): Promise<ListPage> {
    const query = this.streams()
      .orderBy('stream.position', 'DESC')
      .limit(filter.limit + 1);
    for (const [name, condition] of Object.entries(CONDITIONS)) {
      const value = filter[name as keyof ListFilter];
      if (value !== undefined) query.andWhere(condition, { [name]: value });
    }
    if (!filter.includeForks && !filter.forkOf) query.andWhere('stream.forkOf IS NULL');
    const found = await query.getMany();
    const page = found.slice(0, filter.limit);
    return { rows: page.map(toRow), nextCursor: found.length > page.length ? page.at(-1)?.position : undefined };
  }

  async rows(ids: readonly string[]): Promise<ListRow[]> {
    return (await this.streams().where('stream.id = ANY(:ids)', { ids }).getMany()).map(toRow);
  }

  /** The deliberation most recently submitted for a case, or the last that was open at a time. Never a fork. */
  async latestOfCase(caseId: string, workflows: readonly string[], asOf?: Date): Promise<string | undefined> {
    const query = this.streams()
      .where(`${CONDITIONS.caseId} AND ${CONDITIONS.workflows} AND stream.forkOf IS NULL`, {
        caseId,
        workflows,
      })
      .orderBy(asOf ? 'stream.position' : 'subject.submission', 'DESC')
      .limit(1);
    if (asOf) query.andWhere('stream.openedAt <= :asOf', { asOf });
    return (await query.getOne())?.id;
  }

  /** At most two ids that begin with `prefix`, which needs four digits, so that a stray word matches none. */
  async withPrefix(prefix: string): Promise<string[]> {
    const digits = prefix.toLowerCase().replaceAll('-', '');
    if (!/^[0-9a-f]{4,32}$/.test(digits)) return [];
    const rows = await this.dataSource.query<{ id: string }[]>(
      'SELECT id FROM streams WHERE id BETWEEN $1::uuid AND $2::uuid ORDER BY id LIMIT 2',
      [digits.padEnd(32, '0'), digits.padEnd(32, 'f')],
    );
    return rows.map(({ id }) => id).filter((id) => id.startsWith(prefix.toLowerCase()));
  }

  async positions(ids: readonly string[]): Promise<Map<string, StreamPosition>> {
    const rows = await this.dataSource.query<(StreamPosition & { id: string })[]>(
      'SELECT id, sequence, head AS hash, status FROM streams WHERE id = ANY($1::uuid[])',
      [ids],
    );
    return new Map(rows.map(({ id, ...position }) => [id, position]));
  }

  countRunning(): Promise<number> {
    return this.dataSource.getRepository(StreamEntity).countBy({ status: 'running' });
  }

  /** Replaces a stream's projection, unless the stream has moved on from `sequence`. */
  async project(id: string, sequence: number, projection: Projection): Promise<void> {
    await this.dataSource.query(
      `UPDATE streams SET ${SET_PROJECTION} FROM json_to_record($3::text::json) AS change(${PROJECTION_COLUMNS})
       WHERE id = $1 AND sequence = $2`,
      [id, sequence, JSON.stringify(projectionRow(projection))],
    );
  }

  private streams(): SelectQueryBuilder<StreamEntity> {
    return this.dataSource.createQueryBuilder(StreamEntity, 'stream').leftJoinAndSelect('stream.subject', 'subject');
  }
}

function toRow(stream: StreamEntity): ListRow {
  return {
    deliberationId: stream.id,
    caseId: stream.subject?.caseId,
    patientId: stream.subject?.patientId ?? undefined,
    encounterId: stream.subject?.encounterId ?? undefined,
    workflow: stream.workflow,
    status: stream.status,
    forkOf: stream.forkOf ?? undefined,
    openedAt: stream.openedAt.toISOString(),
    updatedAt: stream.updatedAt.toISOString(),
    events: stream.sequence,
    headline: stream.headline ?? undefined,
    risk: stream.risk ?? undefined,
    dissent: stream.dissent ?? undefined,
    departments: stream.departments ?? undefined,
    rounds: stream.rounds ?? undefined,
    panel: stream.panel ?? undefined,
    tokens: { prompt: stream.promptTokens, completion: stream.completionTokens },
    cost: stream.cost,
    review: stream.review ?? undefined,
  };
}
