import type { DataSource } from 'typeorm';

// Times are the server's, so the clocks of replicas need not agree. Rows are locked in one order.

export async function noteSourcesHeard(dataSource: DataSource, secondsAgo: ReadonlyMap<string, number>): Promise<void> {
  await dataSource.query(
    `INSERT INTO feed_sources SELECT source, now() - make_interval(secs => ago)
     FROM unnest($1::text[], $2::float8[]) AS heard(source, ago) ORDER BY source
     ON CONFLICT (source) DO UPDATE SET heard_at = greatest(feed_sources.heard_at, excluded.heard_at)`,
    [[...secondsAgo.keys()], [...secondsAgo.values()]],
  );
}

/** Starts the silence of those that have never been heard. */
export async function expectSources(dataSource: DataSource, sources: readonly string[]): Promise<void> {
  await dataSource.query(
    `INSERT INTO feed_sources SELECT source, now() FROM unnest($1::text[]) AS source ORDER BY source ON CONFLICT DO NOTHING`,
    [sources],
  );
}

export function readSilences(
  dataSource: DataSource,
  sources: readonly string[],
): Promise<{ source: string; seconds: number }[]> {
  return dataSource.query(
    `SELECT source, greatest(0, extract(epoch FROM now() - heard_at))::float8 AS seconds
     FROM feed_sources WHERE source = ANY($1::text[])`,
    [sources],
  );
}
