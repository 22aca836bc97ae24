import type { DataSource } from 'typeorm';
import { noticeOf, writeNotices, type NoticeRow } from './current-results';
import { oweDeliveries } from './deliveries';
import { GATE } from './erasure-gate';
import type { Outbox } from './outbox';

const LOCK_STREAMS = `
  WITH ${GATE}
  SELECT id FROM streams WHERE id IN (SELECT stream_id FROM subjects WHERE case_digest = $1) AND series = ANY($2)
  ORDER BY id FOR UPDATE`;

const LOCK_RESULTS = `
  SELECT series, stream_id FROM current_results WHERE series = ANY($1) ORDER BY precedence DESC, series FOR UPDATE`;

// The result that stands is sent again, under a revision above any that the case has had.
const RETIRE = `
  WITH retired AS (
    UPDATE current_results SET revision = revision + 1, precedence = -(1::bigint << 62), stream_id = NULL, sequence = NULL,
      trigger = NULL, withdrawn_by = NULL
    WHERE series = ANY($2) RETURNING series, key, revision),
  standing AS (
    UPDATE current_results SET revision = greatest(revision + 1, (SELECT max(revision) FROM retired))
    WHERE series = $1 RETURNING series, key, revision),
  revised AS (SELECT *, $3::uuid AS stream_id FROM (TABLE retired UNION ALL TABLE standing) changed),
  ${oweDeliveries('result', 'revised')},
  ${writeNotices('$4')}
  SELECT * FROM notices`;

/** Makes one series of several that are one patient's. The latest input's result stays current, and the others get tombstones. */
export async function joinSeries(
  dataSource: DataSource,
  outbox: Outbox,
  caseDigest: string,
  series: readonly string[],
): Promise<void> {
  const notices = await dataSource.transaction(async (manager): Promise<NoticeRow[]> => {
    const ids = (await manager.query<{ id: string }[]>(LOCK_STREAMS, [caseDigest, series])).map(({ id }) => id);
    if (ids.length === 0) return [];
    const [latest, ...others] = await manager.query<{ series: string; stream_id: string | null }[]>(LOCK_RESULTS, [
      series,
    ]);
    const kept = latest?.series ?? series.toSorted()[0];
    await manager.query('UPDATE streams SET series = $1 WHERE id = ANY($2::uuid[]) AND series <> $1', [kept, ids]);
    const retired = others.filter(({ stream_id }) => stream_id).map((row) => row.series);
    return retired.length > 0 ? manager.query(RETIRE, [kept, retired, ids[0], outbox.isRelayed]) : [];
  });
  outbox.announce(notices.map(noticeOf));
}
