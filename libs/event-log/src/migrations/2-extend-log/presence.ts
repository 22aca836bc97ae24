import type { QueryRunner } from 'typeorm';

/** A stream that stays open is found by its aliases, and has a row on a board. Format 1 knew no wards. */
export async function addPresence(runner: QueryRunner): Promise<void> {
  await runner.query(`
    ALTER TABLE streams ADD aliases text[], ADD rank float8, ADD card jsonb, ADD ward text;
    ALTER TABLE streams ALTER aliases SET STATISTICS 0, ALTER card SET STATISTICS 0;
    UPDATE streams SET aliases = array_remove(ARRAY['visit:' || case_id, 'patient:' || patient_id, 'rules:1'], NULL)
    FROM subjects WHERE stream_id = id AND workflow = 'stay';
    CREATE INDEX streams_by_alias ON streams USING gin (aliases) WITH (fastupdate = off) WHERE aliases IS NOT NULL;
    CREATE INDEX streams_by_rank ON streams (rank, position) WHERE rank IS NOT NULL;
  `);
}
