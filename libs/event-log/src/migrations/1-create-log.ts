import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Format 1 of the log. */
export class CreateLog1798156800000 implements MigrationInterface {
  readonly name = 'CreateLog1798156800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE events (
        stream_id uuid NOT NULL,
        sequence integer NOT NULL,
        type text NOT NULL,
        time timestamptz NOT NULL,
        key text COLLATE "C",
        digest bytea NOT NULL,
        hash bytea NOT NULL,
        PRIMARY KEY (stream_id, sequence)
      );
      CREATE UNIQUE INDEX events_one_result_per_key ON events (stream_id, key) WHERE key IS NOT NULL;

      CREATE TABLE payloads (
        stream_id uuid NOT NULL,
        sequence integer NOT NULL,
        salt uuid NOT NULL,
        body text NOT NULL,
        PRIMARY KEY (stream_id, sequence)
      );

      CREATE TABLE artifacts (digest text PRIMARY KEY, body text NOT NULL);

      CREATE TABLE streams (
        id uuid PRIMARY KEY,
        position bigserial NOT NULL,
        workflow text NOT NULL,
        fork_of uuid,
        opened_at timestamptz NOT NULL,
        updated_at timestamptz NOT NULL,
        sequence integer NOT NULL,
        head text NOT NULL,
        sealed boolean NOT NULL DEFAULT false,
        status text NOT NULL,
        due text[] NOT NULL,
        wake_count integer NOT NULL DEFAULT 0,
        quiet_since timestamptz NOT NULL DEFAULT now(),
        prompt_tokens integer NOT NULL DEFAULT 0,
        completion_tokens integer NOT NULL DEFAULT 0,
        cost double precision NOT NULL DEFAULT 0,
        headline text,
        risk double precision,
        dissent boolean,
        departments text[],
        rounds integer,
        panel text,
        review text
      ) WITH (fillfactor = 70);
      CREATE UNIQUE INDEX streams_by_position ON streams (position);
      CREATE INDEX streams_by_status ON streams (status, position);
      CREATE INDEX streams_by_workflow ON streams (workflow, position);
      CREATE INDEX streams_by_parent ON streams (fork_of) WHERE fork_of IS NOT NULL;
      CREATE INDEX streams_unsealed ON streams (id) WHERE NOT sealed;

      CREATE TABLE subjects (
        stream_id uuid PRIMARY KEY,
        identity text COLLATE "C" NOT NULL UNIQUE,
        case_id text COLLATE "C" NOT NULL,
        patient_id text COLLATE "C",
        encounter_id text,
        submission bigserial NOT NULL
      );
      CREATE INDEX subjects_by_case ON subjects (case_id);
      CREATE INDEX subjects_by_patient ON subjects (patient_id) WHERE patient_id IS NOT NULL;

      CREATE TABLE outbox (
        id text COLLATE "C" PRIMARY KEY,
        stream_id uuid NOT NULL,
        sequence integer NOT NULL,
        topic text NOT NULL,
        due text[] NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        taken_at timestamptz
      ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

      CREATE TABLE checkpoints (number integer PRIMARY KEY, body text NOT NULL, signature text NOT NULL);

      CREATE TABLE erasures (
        case_digest text NOT NULL,
        time timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (case_digest, time)
      );

      CREATE TABLE holds (
        case_id text COLLATE "C" PRIMARY KEY,
        placed_at timestamptz NOT NULL DEFAULT now(),
        placed_by text NOT NULL,
        reason text
      );

      CREATE TABLE accesses (
        id bigserial PRIMARY KEY,
        time timestamptz NOT NULL DEFAULT now(),
        actor text NOT NULL,
        action text NOT NULL,
        stream_id uuid
      );
      CREATE INDEX accesses_by_stream ON accesses (stream_id, id);

      -- The planner's statistics keep sample values, which an erasure would not reach.
      ALTER TABLE subjects ALTER identity SET STATISTICS 0, ALTER case_id SET STATISTICS 0,
        ALTER patient_id SET STATISTICS 0, ALTER encounter_id SET STATISTICS 0;
      ALTER TABLE payloads ALTER salt SET STATISTICS 0, ALTER body SET STATISTICS 0;
      ALTER TABLE streams ALTER headline SET STATISTICS 0;
      ALTER TABLE holds ALTER case_id SET STATISTICS 0, ALTER reason SET STATISTICS 0;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE accesses, holds, erasures, checkpoints, outbox, subjects, streams, artifacts, payloads, events',
    );
  }
}
