import type { DataSource } from 'typeorm';
import { hasWaited } from './has-waited';
import { storable } from './identifiers';

// A delivery holds no message. It says that an outlet owes news of a case, and the sender reads how the case stands
// when it sends. So nothing older can follow something newer, and an outage leaves one row of each kind for a case.

/** `patient`: the case has been filed under another patient id. */
export const DELIVERY_KINDS = ['critical', 'result', 'patient'] as const;
export type DeliveryKind = (typeof DELIVERY_KINDS)[number];
export const OWED_STATES = ['waiting', 'refused'] as const;
export type OwedState = (typeof OWED_STATES)[number];

export interface Delivery {
  readonly id: string;
  readonly series: string;
  readonly kind: DeliveryKind;
  /** The stream that brought the latest news. */
  readonly streamId: string;
  /** Grows with each piece of news, so that settling one attempt never hides what came during it. */
  readonly turn: number;
  readonly attempts: number;
  /** The receiver may have heard of this case. */
  readonly wasOffered: boolean;
  /** Its series has been joined to another, which speaks for the case now. */
  readonly isJoined: boolean;
}

export type DeliveryOutcome =
  | { readonly state: 'settled' }
  | { readonly state: 'refused'; readonly cause: string }
  | { readonly state: 'waiting'; readonly cause: string; readonly waitMs: number };

/** A delivery as an operator sees it. */
export interface OwedDelivery {
  readonly id: string;
  readonly outlet: string;
  readonly kind: DeliveryKind;
  readonly state: OwedState;
  readonly caseId: string;
  readonly deliberationId: string;
  readonly since: string;
  readonly attempts: number;
  readonly cause?: string;
}

export interface DeliveryFilter {
  readonly outlet?: string;
  readonly state?: OwedState;
  readonly ids?: readonly string[];
}

export interface Backlog {
  readonly waiting: number;
  readonly refused: number;
  /** Of those that are waiting. */
  readonly oldestSeconds: number;
  /** Why the outlet sends nothing, if it is halted. */
  readonly haltedBy: string | null;
}

/** Part of a statement: every outlet comes to owe news of each row of `source`, which has `series` and `stream_id`. */
export function oweDeliveries(kind: DeliveryKind, source: string, waitMs = '0'): string {
  return `owed_${kind} AS (
    INSERT INTO deliveries AS owed (outlet, series, kind, stream_id, wait_ms)
    SELECT name, series, '${kind}', stream_id, ${waitMs} FROM outlets, ${source}
    ON CONFLICT (outlet, series, kind) DO UPDATE SET stream_id = excluded.stream_id, turn = owed.turn + 1, state = 'waiting',
      since = CASE WHEN owed.state = 'waiting' THEN owed.since ELSE now() END, wait_ms = excluded.wait_ms,
      tried_at = now(), attempts = 0, cause = NULL)`;
}

const DUE = `
  SELECT id, series, kind, stream_id AS "streamId", turn, attempts,
         EXISTS (SELECT FROM deliveries WHERE (outlet, series) = (owed.outlet, owed.series) AND offered) AS "wasOffered",
         EXISTS (SELECT FROM streams WHERE id = owed.stream_id AND series <> owed.series) AS "isJoined"
  FROM deliveries owed WHERE outlet = $1 AND state = 'waiting' AND ${hasWaited('tried_at', 'wait_ms')}
    AND (SELECT halted_by IS NULL FROM outlets WHERE name = $1)`;
const URGENT_FIRST = `ORDER BY kind = 'critical' DESC, attempts, since`;

// Where news has come since, the row waits again even if another sender has settled that: ours may have arrived last.
const SETTLE = `
  UPDATE deliveries SET tried_at = now(), cause = $4, attempts = CASE WHEN turn = $2 THEN attempts + 1 ELSE 0 END,
    state = CASE WHEN turn = $2 THEN $3 ELSE 'waiting' END, wait_ms = CASE WHEN turn = $2 THEN $5 ELSE 0 END
  WHERE id = $1`;

const FITS = `state <> 'settled' AND ($1::text IS NULL OR outlet = $1) AND ($2::text IS NULL OR state = $2)
  AND ($3::text[] IS NULL OR id::text = ANY($3::text[]))`;

const parametersOf = ({ outlet, state, ids }: DeliveryFilter): unknown[] => [
  outlet ?? null,
  state ?? null,
  ids ?? null,
];

/** What the outlets owe. The statement that records a result or an alarm adds to it, and an erasure takes from it. */
export class Deliveries {
  constructor(private readonly dataSource: DataSource) {}

  /** From now on the outlet is owed all news, whichever process records it, and whether or not its sender runs. */
  async open(outlet: string): Promise<void> {
    await this.dataSource.query('INSERT INTO outlets VALUES ($1) ON CONFLICT DO NOTHING', [outlet]);
  }

  /** Ends that, and drops what is owed. False where the outlet was not open. */
  async close(outlet: string): Promise<boolean> {
    const closed = await this.dataSource.query<unknown[]>(
      `WITH closed AS (DELETE FROM outlets WHERE name = $1 RETURNING name),
            dropped AS (DELETE FROM deliveries WHERE outlet = $1)
       SELECT FROM closed`,
      [outlet],
    );
    return closed.length > 0;
  }

  /** Nothing is due until `resend`. What the outlet is owed goes on being kept. */
  async halt(outlet: string, cause: string): Promise<void> {
    await this.dataSource.query('UPDATE outlets SET halted_by = $2 WHERE name = $1', [outlet, cause]);
  }

  /** The series that have something due, apart from those that are `inHand`. */
  async dueSeries(outlet: string, inHand: readonly string[], limit: number): Promise<string[]> {
    const due = await this.dataSource.query<Delivery[]>(
      `${DUE} AND series <> ALL($2::text[]) ${URGENT_FIRST} LIMIT $3`,
      [outlet, inHand, limit],
    );
    return [...new Set(due.map(({ series }) => series))];
  }

  due(outlet: string, series: string): Promise<Delivery[]> {
    return this.dataSource.query(`${DUE} AND series = $2 ${URGENT_FIRST}`, [outlet, series]);
  }

  /** The last step before sending. False where an erasure has dropped the delivery. */
  async offer({ id }: Delivery): Promise<boolean> {
    const offered = await this.dataSource.query<unknown[]>(
      'WITH offered AS (UPDATE deliveries SET offered = true WHERE id = $1 RETURNING id) SELECT FROM offered',
      [id],
    );
    return offered.length > 0;
  }

  async settle({ id, turn }: Delivery, outcome: DeliveryOutcome): Promise<void> {
    const cause = outcome.state === 'settled' ? null : storable(outcome.cause);
    const waitMs = outcome.state === 'waiting' ? Math.round(outcome.waitMs) : 0;
    await this.dataSource.query(SETTLE, [id, turn, outcome.state, cause, waitMs]);
  }

  /** Those that were refused come first, and then the oldest. */
  async list(filter: DeliveryFilter, limit: number): Promise<OwedDelivery[]> {
    const rows = await this.dataSource.query<(Omit<OwedDelivery, 'since'> & { since: Date })[]>(
      `SELECT id, outlet, kind, state, case_id AS "caseId", stream_id AS "deliberationId", since, attempts,
              coalesce(cause, (SELECT halted_by FROM outlets WHERE name = outlet)) AS cause
       FROM deliveries JOIN subjects USING (stream_id) WHERE ${FITS} ORDER BY state, since LIMIT $4`,
      [...parametersOf(filter), limit],
    );
    return rows.map((row) => ({ ...row, since: row.since.toISOString(), cause: row.cause ?? undefined }));
  }

  /** Makes them due at once, ends their outlets' halt, and returns the stream of each. */
  async resend(filter: DeliveryFilter): Promise<string[]> {
    const rows = await this.dataSource.query<{ id: string }[]>(
      `WITH again AS (
         UPDATE deliveries SET since = CASE WHEN state = 'waiting' THEN since ELSE now() END, state = 'waiting', wait_ms = 0
         WHERE ${FITS} RETURNING outlet, stream_id),
       resumed AS (
         UPDATE outlets SET halted_by = NULL WHERE halted_by IS NOT NULL
           AND (name IN (SELECT outlet FROM again) OR ($3::text[] IS NULL AND name = coalesce($1::text, name))))
       SELECT stream_id AS id FROM again`,
      parametersOf(filter),
    );
    return rows.map(({ id }) => id);
  }

  async backlog(outlet: string): Promise<Backlog> {
    const [backlog] = await this.dataSource.query<[Backlog]>(
      `SELECT count(*) FILTER (WHERE state = 'waiting')::integer AS waiting,
              count(*) FILTER (WHERE state = 'refused')::integer AS refused,
              coalesce(extract(epoch FROM now() - min(since) FILTER (WHERE state = 'waiting')), 0)::float8 AS "oldestSeconds",
              (SELECT halted_by FROM outlets WHERE name = $1) AS "haltedBy"
       FROM deliveries WHERE outlet = $1 AND state <> 'settled'`,
      [outlet],
    );
    return backlog;
  }
}
