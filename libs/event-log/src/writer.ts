import type { DataSource, EntityManager } from 'typeorm';
import { sha256, type SerializedEvent, type Subject } from '#engine';
import { Batcher } from './batcher';
import { EMPTY_HEAD, extendChain, type Head, type Link } from './chain';
import { OUTBOX_COLUMNS, outboxRow, type Outbox, type OutboxMessage } from './outbox';
import { PROJECTION_COLUMNS, projectionRow, SET_PROJECTION, type Projection } from './projection';

interface Write {
  readonly streamId: string;
  readonly events: readonly SerializedEvent[];
  readonly messages: readonly OutboxMessage[];
  readonly projection: Projection;
}

export interface Append extends Write {
  /** Where the writer believes the stream to end. */
  readonly expected: Head;
}

export interface NewStream extends Write {
  readonly workflow: string;
  readonly subject: Subject;
  /** Streams with the same identity are one. */
  readonly identity: string;
  readonly forkOf?: string;
  /** When its producer sent it. A case sent before its erasure is refused. */
  readonly sentAt?: Date;
}

export type OpenOutcome =
  | { readonly outcome: 'created'; readonly id: string; readonly head: Head }
  | { readonly outcome: 'existing'; readonly id: string }
  | { readonly outcome: 'erased' };

type Chained<Kind extends Write> = Kind & { readonly links: readonly Link[] };

/** How the log remembers that a case was erased, without keeping its id. */
export function caseDigest(caseId: string): string {
  return sha256(`consilium-erasure/1 ${caseId}`);
}

// Canonical JSON holds no raw line feed, so payloads travel as lines, and are not escaped a second time.
const WRITE_EVENTS = `
  event AS (
    SELECT e.* FROM ROWS FROM (
      json_to_recordset($2::text::json)
        AS (stream_id uuid, sequence integer, type text, time timestamptz, key text, digest text, hash text, salt uuid),
      string_to_table($3::text, chr(10))
    ) AS e(stream_id, sequence, type, time, key, digest, hash, salt, body)
    WHERE e.stream_id IN (SELECT id FROM accepted)),
  headers AS (
    INSERT INTO events SELECT stream_id, sequence, type, time, key, decode(digest, 'hex'), decode(hash, 'hex') FROM event),
  bodies AS (INSERT INTO payloads SELECT stream_id, sequence, salt, body FROM event),
  messages AS (
    INSERT INTO outbox (id, stream_id, sequence, topic, due, taken_at)
    SELECT m.*, CASE WHEN $5 THEN now() END FROM json_to_recordset($4::text::json) AS m(${OUTBOX_COLUMNS})
    WHERE m.stream_id IN (SELECT id FROM accepted))`;

const APPEND = `
  WITH accepted AS (
    UPDATE streams SET sequence = change.sequence, head = change.head, updated_at = change.time, sealed = false,
      quiet_since = now(), wake_count = 0, ${SET_PROJECTION}
    FROM json_to_recordset($1::text::json)
      AS change(id uuid, expected integer, sequence integer, head text, time timestamptz, ${PROJECTION_COLUMNS})
    WHERE streams.id = ANY($6::uuid[]) AND streams.id = change.id
      AND streams.sequence = change.expected AND streams.status <> 'erased'
    RETURNING streams.id),
  ${WRITE_EVENTS}
  SELECT id FROM accepted`;

const OPEN = `
  WITH stream AS (
    SELECT * FROM json_to_recordset($1::text::json) AS s(
      id uuid, workflow text, fork_of uuid, identity text, case_id text, patient_id text, encounter_id text,
      case_digest text, sent_at timestamptz, sequence integer, head text, time timestamptz, ${PROJECTION_COLUMNS})
    WHERE s.sent_at IS NULL
      OR NOT EXISTS (SELECT FROM erasures WHERE erasures.case_digest = s.case_digest AND erasures.time >= s.sent_at)),
  subject AS (
    INSERT INTO subjects (stream_id, identity, case_id, patient_id, encounter_id)
    SELECT id, identity, case_id, patient_id, encounter_id FROM stream
    ON CONFLICT (identity) DO UPDATE SET submission = excluded.submission
    RETURNING stream_id, identity),
  accepted AS (
    INSERT INTO streams (id, workflow, fork_of, opened_at, updated_at, sequence, head, status, due, headline, risk, panel)
    SELECT id, workflow, fork_of, time, time, sequence, head, status, due, headline, risk, panel
    FROM stream WHERE id IN (SELECT stream_id FROM subject)
    RETURNING id),
  ${WRITE_EVENTS}
  SELECT stream_id AS id, identity FROM subject`;

/** Writes events, their outbox rows and the projection in one statement, which many streams share. */
export class StreamWriter {
  private readonly appends = new Batcher<Chained<Append>, Head | undefined>({
    run: async (batch) => {
      const heads = await this.appendBatch(this.dataSource.manager, batch);
      this.outbox.announce(batch.flatMap(({ messages }, index) => (heads[index] ? messages : [])));
      return heads;
    },
    keyOf: ({ streamId }) => streamId,
    sizeOf,
  });
  private readonly openings = new Batcher<Chained<NewStream>, OpenOutcome>({
    run: (batch) => this.openBatch(batch),
    keyOf: ({ identity }) => identity,
    sizeOf,
  });

  constructor(
    private readonly dataSource: DataSource,
    private readonly outbox: Outbox,
  ) {}

  open(stream: NewStream): Promise<OpenOutcome> {
    return this.openings.add(chained(stream, EMPTY_HEAD));
  }

  /** The new head, or undefined when the stream no longer ends where it was expected to. */
  append(append: Append): Promise<Head | undefined> {
    return this.appends.add(chained(append, append.expected));
  }

  /** Appends inside the caller's transaction. The caller announces the messages once it has committed. */
  async appendWithin(manager: EntityManager, appends: readonly Append[]): Promise<void> {
    const heads = await this.appendBatch(
      manager,
      appends.map((append) => chained(append, append.expected)),
    );
    if (heads.includes(undefined)) throw new Error('a locked stream has moved');
  }

  private async appendBatch(manager: EntityManager, batch: readonly Chained<Append>[]): Promise<(Head | undefined)[]> {
    const changes = batch.map((append) => ({ ...streamRow(append), expected: append.expected.sequence }));
    const ids = batch.map(({ streamId }) => streamId);
    const rows = await manager.query<{ id: string }[]>(APPEND, [...this.parameters(changes, batch), ids]);
    const accepted = new Set(rows.map(({ id }) => id));
    return batch.map((append) => (accepted.has(append.streamId) ? headOf(append) : undefined));
  }

  private async openBatch(batch: readonly Chained<NewStream>[]): Promise<OpenOutcome[]> {
    const streams = batch.map((stream) => ({
      ...streamRow(stream),
      workflow: stream.workflow,
      fork_of: stream.forkOf,
      identity: stream.identity,
      case_id: stream.subject.caseId,
      patient_id: stream.subject.patientId,
      encounter_id: stream.subject.encounterId,
      case_digest: caseDigest(stream.subject.caseId),
      sent_at: stream.sentAt,
    }));
    const rows = await this.dataSource.query<{ id: string; identity: string }[]>(OPEN, this.parameters(streams, batch));
    const ids = new Map(rows.map(({ id, identity }) => [identity, id]));
    this.outbox.announce(
      batch.flatMap(({ identity, streamId, messages }) => (ids.get(identity) === streamId ? messages : [])),
    );
    return batch.map((stream) => {
      const id = ids.get(stream.identity);
      if (id === undefined) return { outcome: 'erased' };
      return id === stream.streamId ? { outcome: 'created', id, head: headOf(stream) } : { outcome: 'existing', id };
    });
  }

  private parameters(streams: readonly object[], batch: readonly Chained<Write>[]): unknown[] {
    const headers = batch.flatMap(({ streamId, links }) =>
      links.map(({ payload, ...header }) => ({ stream_id: streamId, ...header })),
    );
    return [
      JSON.stringify(streams),
      JSON.stringify(headers),
      batch.flatMap(({ events }) => events.map(({ payload }) => payload)).join('\n'),
      JSON.stringify(batch.flatMap(({ messages }) => messages.map(outboxRow))),
      this.outbox.isRelayed,
    ];
  }
}

function chained<Kind extends Write>(write: Kind, head: Head): Chained<Kind> {
  return { ...write, links: extendChain(write.streamId, head, write.events) };
}

function headOf({ links }: Chained<Write>): Head {
  const { sequence, hash } = links.at(-1) as Link;
  return { sequence, hash };
}

function streamRow(write: Chained<Write>): object {
  const { sequence, hash, time } = write.links.at(-1) as Link;
  return { id: write.streamId, sequence, head: hash, time, ...projectionRow(write.projection) };
}

function sizeOf({ events }: Write): number {
  return events.reduce((size, { payload }) => size + payload.length, 0);
}
