import type { QueryRunner } from 'typeorm';

/** What replicas used to share on a disk: bundles and graphs by digest, and the digests of API keys. */
export async function addSharedFiles(runner: QueryRunner): Promise<void> {
  await runner.query(`
    CREATE TABLE files (digest text PRIMARY KEY, body bytea NOT NULL);
    CREATE TABLE file_names (
      kind text, name text, digest text NOT NULL REFERENCES files, named_at timestamptz NOT NULL,
      PRIMARY KEY (kind, name));
    CREATE TABLE api_keys (sha256 text PRIMARY KEY, record jsonb NOT NULL);
  `);
}
