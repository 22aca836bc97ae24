import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { QueryRunner } from 'typeorm';

/** Payloads of format 1 stay as text. A log keeps the dictionary that it began with, whatever later releases ship. */
export async function addPacking(runner: QueryRunner): Promise<void> {
  await runner.query(`
    ALTER TABLE payloads ALTER salt DROP NOT NULL, ALTER body DROP NOT NULL, ADD packed bytea;
    ALTER TABLE payloads ALTER packed SET STATISTICS 0, ALTER packed SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);
    CREATE TABLE payload_dictionary (body text NOT NULL);
  `);
  const file = join(dirname(require.resolve('consilium/package.json')), 'assets', 'payload-dictionary.txt');
  await runner.query('INSERT INTO payload_dictionary VALUES ($1)', [readFileSync(file, 'utf8')]);
}
