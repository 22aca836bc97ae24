import type { DataSource } from 'typeorm';

/** What the services need, and no more: they can add to the record, and erase payloads, but change neither. */
const PRIVILEGES = {
  SELECT: 'migrations',
  'SELECT, INSERT': 'events, artifacts, checkpoints, erasures, accesses',
  'SELECT, INSERT, DELETE': 'payloads, holds',
  'SELECT, INSERT, UPDATE': 'streams',
  'SELECT, INSERT, UPDATE, DELETE': 'subjects, outbox',
};

export async function grantServiceRole(dataSource: DataSource, role: string): Promise<void> {
  const name = dataSource.driver.escape(role);
  await dataSource.transaction(async (manager) => {
    for (const [privileges, tables] of Object.entries(PRIVILEGES)) {
      await manager.query(`REVOKE ALL ON ${tables} FROM ${name}; GRANT ${privileges} ON ${tables} TO ${name}`);
    }
    await manager.query(
      `GRANT USAGE ON SEQUENCE streams_position_seq, subjects_submission_seq, accesses_id_seq TO ${name}`,
    );
  });
}
