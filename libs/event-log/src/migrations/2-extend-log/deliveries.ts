import type { QueryRunner } from 'typeorm';

/** What each outlet still owes another system, and which servers the deliberations are waiting for. */
export async function addDeliveries(runner: QueryRunner): Promise<void> {
  await runner.query(`
    CREATE TABLE outlets (name text PRIMARY KEY, halted_by text);
    CREATE TABLE deliveries (
      outlet text NOT NULL,
      series text COLLATE "C" NOT NULL,
      kind text NOT NULL,
      id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
      stream_id uuid NOT NULL,
      turn integer NOT NULL DEFAULT 1,
      state text NOT NULL DEFAULT 'waiting',
      since timestamptz NOT NULL DEFAULT now(),
      tried_at timestamptz NOT NULL DEFAULT now(),
      wait_ms integer NOT NULL DEFAULT 0,
      attempts integer NOT NULL DEFAULT 0,
      cause text,
      offered boolean NOT NULL DEFAULT false,
      PRIMARY KEY (outlet, series, kind)
    );
    ALTER TABLE deliveries ALTER cause SET STATISTICS 0;
    CREATE INDEX deliveries_by_stream ON deliveries (stream_id);
    CREATE INDEX deliveries_owed ON deliveries (outlet, since) WHERE state <> 'settled';

    CREATE TABLE server_outages (
      server text PRIMARY KEY,
      cause text NOT NULL,
      since timestamptz NOT NULL DEFAULT now(),
      noted_at timestamptz NOT NULL DEFAULT now()
    );
  `);
}
