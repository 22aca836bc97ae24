import type { DataSource, EntityManager } from 'typeorm';

/** What the services need, and no more: they can add to the record, and erase payloads, but change neither. */
const PRIVILEGES = {
  migrations: 'SELECT',
  events: 'SELECT, INSERT',
  artifacts: 'SELECT, INSERT',
  files: 'SELECT, INSERT',
  file_names: 'SELECT, INSERT, UPDATE, DELETE',
  feed_sources: 'SELECT, INSERT, UPDATE',
  api_keys: 'SELECT, INSERT, UPDATE',
  checkpoints: 'SELECT, INSERT',
  erasures: 'SELECT, INSERT',
  accesses: 'SELECT, INSERT',
  payloads: 'SELECT, INSERT, DELETE',
  payload_dictionary: 'SELECT',
  holds: 'SELECT, INSERT, DELETE',
  streams: 'SELECT, INSERT, UPDATE',
  subjects: 'SELECT, INSERT, UPDATE, DELETE',
  archived: 'SELECT, INSERT, UPDATE, DELETE',
  outbox: 'SELECT, INSERT, UPDATE, DELETE',
  current_results: 'SELECT, INSERT, UPDATE',
  outlets: 'SELECT, INSERT, UPDATE, DELETE',
  deliveries: 'SELECT, INSERT, UPDATE, DELETE',
  server_outages: 'SELECT, INSERT, UPDATE, DELETE',
  erasure_gate: 'SELECT, UPDATE',
  pending_rewrites: 'SELECT',
  pending_scrubs: 'SELECT, INSERT, DELETE',
};

const SEQUENCES = ['streams_position_seq', 'streams_precedence_seq', 'accesses_id_seq'];

export async function grantServiceRole(dataSource: DataSource, role: string): Promise<void> {
  await dataSource.transaction(async (manager) => {
    await manager.query(`REVOKE ALL ON ${Object.keys(PRIVILEGES).join(', ')} FROM ${dataSource.driver.escape(role)}`);
    await grant(manager, role);
  });
}

/** After an upgrade, the roles that could run the services get what the new tables need. */
export async function extendServiceRoles(manager: EntityManager): Promise<void> {
  const roles = await manager.query<{ name: string }[]>(
    `SELECT DISTINCT pg_get_userbyid(grantee) AS name FROM pg_class, aclexplode(relacl)
     WHERE oid = 'events'::regclass AND privilege_type = 'INSERT' AND grantee NOT IN (0, relowner)`,
  );
  for (const { name } of roles) await grant(manager, name);
}

async function grant(manager: EntityManager, role: string): Promise<void> {
  const name = manager.connection.driver.escape(role);
  for (const [table, privileges] of Object.entries(PRIVILEGES))
    await manager.query(`GRANT ${privileges} ON ${table} TO ${name}`);
  await manager.query(`GRANT USAGE ON SEQUENCE ${SEQUENCES.join(', ')} TO ${name}`);
}
