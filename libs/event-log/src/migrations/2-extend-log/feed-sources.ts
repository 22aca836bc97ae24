import type { QueryRunner } from 'typeorm';

/** When each source of the live feed was last heard. Its name comes from the settings, and is no patient's. */
export async function addFeedSources(runner: QueryRunner): Promise<void> {
  await runner.query('CREATE TABLE feed_sources (source text PRIMARY KEY, heard_at timestamptz NOT NULL)');
}
