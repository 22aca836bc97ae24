import type { DataSource } from 'typeorm';
import type { SerializedEvent } from '#engine';
import { hasWaited } from './has-waited';
import type { Packing, StoredPayload } from './packing';

/** Something to publish: an event, or a call to a stage. */
export interface OutboxMessage {
  /** The same on every delivery. */
  readonly id: string;
  /** An event type, or `wake.<stage>`. */
  readonly topic: string;
  readonly streamId: string;
  readonly workflow: string;
  /** The event's, or for a wake the stream's at the time. */
  readonly sequence: number;
  readonly time: string;
  /** The event's canonical JSON. Null for a wake. */
  readonly payload: string | null;
  /** The stages that this message must wake. Any other that receives it has nothing to do. */
  readonly due: readonly string[];
  /** It has no row, and goes with its process. */
  readonly isUnstored?: boolean;
}

export type OutboxListener = (messages: readonly OutboxMessage[]) => void;

export function eventMessage(
  streamId: string,
  workflow: string,
  event: SerializedEvent,
  due: readonly string[],
): OutboxMessage {
  const { type, sequence, time, payload } = event;
  return { id: `${streamId}:${sequence}`, topic: type, streamId, workflow, sequence, time, payload, due };
}

export function wakeMessage(
  stream: Pick<OutboxMessage, 'streamId' | 'workflow' | 'sequence'>,
  stage: string,
): OutboxMessage {
  const { streamId, workflow, sequence } = stream;
  const time = new Date().toISOString();
  return {
    id: crypto.randomUUID(),
    topic: `wake.${stage}`,
    streamId,
    workflow,
    sequence,
    time,
    payload: null,
    due: [stage],
  };
}

/** A message as the `outbox` table takes it, through `json_to_recordset` with OUTBOX_COLUMNS. */
export function outboxRow({ id, streamId, sequence, topic, due }: OutboxMessage): object {
  return { id, stream_id: streamId, sequence, topic, due };
}

export const OUTBOX_COLUMNS = 'id text, stream_id uuid, sequence integer, topic text, due text[]';

/**
 * Rows are written with their events, and deleted once published. There is no cursor, because commits arrive out of
 * order. A process's own rows reach its relay at once; what a crash leaves behind is taken by any relay later.
 */
export class Outbox {
  private listener?: OutboxListener;
  private hasReaders = true;

  constructor(
    private readonly dataSource: DataSource,
    private readonly packing: Packing,
  ) {}

  /** Whether new rows are this process's to publish. If not, any relay may take them straight away. */
  get isRelayed(): boolean {
    return this.listener !== undefined;
  }

  /** Returns the function that ends the subscription. Without `hasReaders`, only stages hear of what is published. */
  subscribe(listener: OutboxListener, { hasReaders = true } = {}): () => void {
    this.listener = listener;
    this.hasReaders = hasReaders;
    return () => {
      if (this.listener === listener) this.listener = undefined;
    };
  }

  /**
   * Where only this process's stages would hear of them, just the messages that wake one. Those need no row: after a
   * crash the sweeper wakes the work as soon as a relay would take the row.
   */
  worthSending(messages: readonly OutboxMessage[]): readonly OutboxMessage[] {
    if (!this.listener || this.hasReaders) return messages;
    return messages.filter(({ due }) => due.length > 0).map((message) => ({ ...message, isUnstored: true }));
  }

  announce(committed: readonly OutboxMessage[]): void {
    if (committed.length > 0) this.listener?.(committed);
  }

  async add(messages: readonly OutboxMessage[]): Promise<void> {
    if (messages.length === 0) return;
    await this.dataSource.query(
      `INSERT INTO outbox (id, stream_id, sequence, topic, due, taken_at)
       SELECT *, CASE WHEN $2 THEN now() END FROM json_to_recordset($1::text::json) AS message(${OUTBOX_COLUMNS})`,
      [JSON.stringify(messages.map(outboxRow)), this.isRelayed],
    );
    this.announce(messages);
  }

  /** Takes rows that no relay has, or that one took over `olderThanMs` ago. Others then leave them alone for as long. */
  async takeOverdue(olderThanMs = 5000, limit = 200): Promise<OutboxMessage[]> {
    const rows = await this.dataSource.query<
      (Omit<OutboxMessage, 'time' | 'payload'> & StoredPayload & { time: Date; following: number })[]
    >(
      `WITH taken AS (
         UPDATE outbox SET taken_at = now() WHERE id IN (
           SELECT id FROM outbox WHERE taken_at IS NULL OR ${hasWaited('taken_at', '$1')}
           ORDER BY created_at, sequence LIMIT $2 FOR UPDATE SKIP LOCKED)
         RETURNING *)
       SELECT t.id, t.topic, t.stream_id AS "streamId", s.workflow, t.sequence, t.due,
              coalesce(e.time, t.created_at) AS time, p.salt, p.body, p.packed, p.sequence - t.sequence AS following
       FROM taken t JOIN streams s ON s.id = t.stream_id
       LEFT JOIN events e ON (e.stream_id, e.sequence, e.type) = (t.stream_id, t.sequence, t.topic)
       LEFT JOIN LATERAL (
         SELECT * FROM payloads WHERE stream_id = e.stream_id AND sequence >= e.sequence ORDER BY sequence LIMIT 1) p ON true
       ORDER BY t.created_at, t.sequence`,
      [olderThanMs, limit],
    );
    return rows.map(({ salt, body, packed, following, time, ...row }) => ({
      ...row,
      time: time.toISOString(),
      payload: this.packing.unpack({ salt, body, packed }).at(-1 - following)?.payload ?? null,
    }));
  }

  /** Without the events whose rows an erasure, or another relay, has deleted. */
  async stillDue(messages: readonly OutboxMessage[]): Promise<OutboxMessage[]> {
    const rows = await this.dataSource.query<{ id: string }[]>('SELECT id FROM outbox WHERE id = ANY($1::text[])', [
      messages.map(({ id }) => id),
    ]);
    const due = new Set(rows.map(({ id }) => id));
    // What has no payload discloses nothing, and a notice whose publishing failed halfway must be repeated.
    return messages.filter(({ id, payload, isUnstored }) => payload === null || isUnstored || due.has(id));
  }

  async delete(ids: readonly string[]): Promise<void> {
    if (ids.length > 0) await this.dataSource.query('DELETE FROM outbox WHERE id = ANY($1::text[])', [ids]);
  }

  /** Zero when all is published. */
  async oldestAgeSeconds(): Promise<number> {
    const [row] = await this.dataSource.query<{ age: number | null }[]>(
      'SELECT extract(epoch FROM now() - min(created_at))::float8 AS age FROM outbox',
    );
    return row?.age ?? 0;
  }
}
