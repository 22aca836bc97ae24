import type { DataSource, EntityManager } from 'typeorm';
import { Batcher } from './batcher';
import { oweDeliveries } from './deliveries';
import { GATE } from './erasure-gate';
import type { Outbox, OutboxMessage } from './outbox';

// A series is the served deliberations of one case of one patient. Each draws a precedence from a sequence when its
// input is accepted, and `current_results` holds, for each series, the finished one whose precedence is highest.

/** The outbox topic of a notice, which says that a case's current result has changed, and nothing more. */
export const CURRENT_NOTICE = 'current';

/** A case's current result. It has no `streamId` once that is withdrawn or erased. */
export interface CurrentResult {
  /** Random, and the same for all of the case's revisions. */
  readonly key: string;
  readonly revision: number;
  readonly streamId: string | null;
  /** How far the stream had got: a failure stands until its retry has finished. */
  readonly sequence: number | null;
  readonly trigger: string | null;
}

/** How a deliberation stands to its case's current result. */
export interface Standing {
  /** Set on the current result alone. */
  readonly revision?: number;
  /** The current result, or the stream that withdrew this one. */
  readonly supersededBy?: string;
  /** The case has no current result now. */
  readonly withdrawn?: true;
}

export interface NoticeRow {
  readonly id: string;
  readonly streamId: string;
  readonly workflow: string;
  readonly sequence: number;
  readonly time: Date;
}

/** A precedence that is later than all so far. One that `yields` is later only than others that do. */
export function nextPrecedence(yields: string): string {
  return `nextval('streams_precedence_seq') - CASE WHEN ${yields} THEN 1::bigint << 62 ELSE 0 END`;
}

/** Whether a stream has recorded a step's outcome. Whoever still acts for that step has lost its claim, and is late. */
export function isAnswered(streamId: string, key: string): string {
  return `EXISTS (SELECT FROM events WHERE events.stream_id = ${streamId} AND events.key = ${key} OFFSET 0)`;
}

/** Writes a notice for each row of `revised`, and gives them as `notices`. `relayed` is `Outbox.isRelayed`. */
export function writeNotices(relayed: string): string {
  return `noticed AS (
    INSERT INTO outbox (id, stream_id, sequence, topic, due, taken_at)
    SELECT key || ':' || revision, stream_id, revision, '${CURRENT_NOTICE}', '{}', CASE WHEN ${relayed} THEN now() END
    FROM revised WHERE revision > 0 ON CONFLICT DO NOTHING RETURNING *),
  notices AS (
    SELECT id, stream_id AS "streamId", sequence, created_at AS time,
           (SELECT workflow FROM streams WHERE streams.id = stream_id) FROM noticed)`;
}

/** Makes current the rows of `streams` in `finished`, unless a later input has finished already, and gives `notices`. */
export function promoteFinished(relayed: string): string {
  return `revised AS (
    INSERT INTO current_results AS standing (series, precedence, stream_id, sequence, trigger)
    SELECT DISTINCT ON (series) series, precedence, id, sequence, trigger FROM finished
    WHERE series IS NOT NULL ORDER BY series, precedence DESC
    ON CONFLICT (series) DO UPDATE SET revision = standing.revision + 1, precedence = excluded.precedence,
      stream_id = excluded.stream_id, sequence = excluded.sequence, trigger = excluded.trigger, withdrawn_by = NULL
    WHERE standing.precedence <= excluded.precedence
    RETURNING series, key, revision, stream_id),
  ${oweDeliveries('result', 'revised')},
  ${writeNotices(relayed)}`;
}

export function noticeOf({ id, streamId, workflow, sequence, time }: NoticeRow): OutboxMessage {
  return { id, topic: CURRENT_NOTICE, streamId, workflow, sequence, time: time.toISOString(), payload: null, due: [] };
}

export function keyOfNotice({ id }: OutboxMessage): string {
  return id.slice(0, id.indexOf(':'));
}

/** Of a row `stream` of `streams`: whether a later input's result, or a withdrawal, has taken its place. */
export const IS_DISPLACED = `EXISTS (SELECT FROM current_results standing WHERE standing.series = stream.series
  AND standing.precedence > stream.precedence AND standing.stream_id IS DISTINCT FROM stream.id)`;

const WITHDRAW = `
  WITH ${GATE},
  withdrawn AS (
    INSERT INTO current_results AS standing (series, revision, precedence, withdrawn_by)
    SELECT series, 0, ${nextPrecedence('false')}, $2::uuid FROM streams
    WHERE id = $1 AND series IS NOT NULL AND NOT ${isAnswered('$2::uuid', '$4::text')}
    ON CONFLICT (series) DO UPDATE SET revision = standing.revision + (standing.stream_id IS NOT NULL)::integer,
      precedence = excluded.precedence, withdrawn_by = excluded.withdrawn_by, stream_id = NULL, sequence = NULL, trigger = NULL
    RETURNING series, key, revision),
  revised AS (SELECT *, $1::uuid AS stream_id FROM withdrawn),
  ${oweDeliveries('result', 'revised')},
  ${writeNotices('$3')}
  SELECT * FROM notices`;

// The row stays, so that a case that is sent anew keeps its key, and its revisions go on growing.
const ERASE = `
  WITH revised AS (
    UPDATE current_results standing SET revision = revision + 1, precedence = -(1::bigint << 62), stream_id = NULL,
      sequence = NULL, trigger = NULL, withdrawn_by = NULL
    FROM streams erased WHERE erased.id = ANY($1::uuid[]) AND erased.series = standing.series
      AND (standing.stream_id IS NULL OR standing.stream_id = erased.id)
    RETURNING key, revision, erased.id AS stream_id),
  ${writeNotices('$2')}
  SELECT * FROM notices`;

const READ = 'SELECT key, revision, stream_id AS "streamId", sequence, trigger FROM current_results';

interface StandingRow {
  readonly id: string;
  readonly revision: number;
  readonly current: string | null;
  readonly withdrawnBy: string | null;
  readonly isOlder: boolean;
}

/** The one fact that every outlet reads: which deliberation is each case's current result. */
export class CurrentResults {
  private readonly lookUps = new Batcher<string, Standing>({ run: (ids) => this.standings(ids) });

  constructor(
    private readonly dataSource: DataSource,
    private readonly outbox: Outbox,
  ) {}

  read(keys: readonly string[]): Promise<CurrentResult[]> {
    return this.dataSource.query(`${READ} WHERE key = ANY($1::uuid[])`, [keys]);
  }

  /** Undefined until one of its deliberations has finished. */
  async ofSeries(series: string): Promise<CurrentResult | undefined> {
    return (await this.dataSource.query<CurrentResult[]>(`${READ} WHERE series = $1`, [series]))[0];
  }

  standing(id: string): Promise<Standing> {
    return this.lookUps.add(id);
  }

  /** In the order of `ids`. */
  async standings(ids: readonly string[]): Promise<Standing[]> {
    const rows = await this.dataSource.query<StandingRow[]>(
      `SELECT stream.id, revision, stream_id AS current, withdrawn_by AS "withdrawnBy",
              standing.precedence > stream.precedence AS "isOlder"
       FROM streams stream
       CROSS JOIN LATERAL (SELECT * FROM current_results WHERE series = stream.series OFFSET 0) standing
       WHERE stream.id = ANY($1::uuid[])`,
      [ids],
    );
    const byId = new Map(rows.map((row) => [row.id, standingOf(row)]));
    return ids.map((id) => byId.get(id) ?? {});
  }

  /** Leaves the case of this deliberation with no current result, until an input that is accepted later has one. */
  async withdraw(id: string, by: string, key?: string): Promise<void> {
    const notices = await this.dataSource.query<NoticeRow[]>(WITHDRAW, [id, by, this.outbox.isRelayed, key]);
    this.outbox.announce(notices.map(noticeOf));
  }

  /** The caller announces the notices once it has committed. */
  async eraseWithin(manager: EntityManager, ids: readonly string[]): Promise<OutboxMessage[]> {
    return (await manager.query<NoticeRow[]>(ERASE, [ids, this.outbox.isRelayed])).map(noticeOf);
  }
}

function standingOf({ id, revision, current, withdrawnBy, isOlder }: StandingRow): Standing {
  if (current === id) return { revision };
  if (!isOlder) return {};
  return current ? { supersededBy: current } : { supersededBy: withdrawnBy ?? undefined, withdrawn: true };
}
