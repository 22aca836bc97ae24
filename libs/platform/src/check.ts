import { messageOf } from '#engine';
import {
  describeDatabase,
  fingerprintOf,
  keptCheckpoint,
  KeyFolderError,
  newestCheckpoint,
  publicKeyText,
} from '#event-log';
import { keyringOf } from './audit/sealer';
import type { Host } from './host';
import { declaredConnections } from './runtime/connections';
import { declaredPorts } from './runtime/ports';
import type { CheckResult, WorkflowRegistration } from './workflows/registration';

/** Tests every configured service. One that fails does not keep the others from being tested. */
export async function checkPlatform(host: Host<WorkflowRegistration>): Promise<CheckResult[]> {
  const parts = [
    { name: 'log', load: () => Promise.resolve({ check: checkLog }) },
    { name: 'signing key', load: () => Promise.resolve({ check: checkSigningKey }) },
    { name: 'bus', load: () => import('./bus/check.js') },
    { name: 'Schema Registry', load: () => import('./bus/schema-registry.js') },
    ...declaredPorts(host.workflows),
    ...declaredConnections(host.workflows).filter((connection) => connection.isSet(host.settings)),
    ...host.workflows.all.flatMap(({ checks = [] }) => checks),
  ];
  const results = parts.map(async ({ name, load }) => {
    try {
      return (await (await load()).check?.(host)) ?? [];
    } catch (error) {
      return [{ name, ok: false, detail: messageOf(error) }];
    }
  });
  return (await Promise.all(results)).flat();
}

async function checkLog(host: Pick<Host, 'settings' | 'log'>): Promise<CheckResult[]> {
  const { databaseUrl, dataDir } = host.settings;
  const name = databaseUrl ? 'PostgreSQL' : 'log';
  try {
    const log = await host.log();
    await log.ping();
    if (!databaseUrl) return [{ name, ok: true, detail: `embedded, in ${dataDir}` }];
    const role = (await log.canRewriteEvents())
      ? "this role could rewrite events: for production, see 'consilium migrate --help'"
      : 'this role cannot rewrite events';
    return [{ name, ok: true, detail: `${describeDatabase(databaseUrl)}; ${role}` }];
  } catch (error) {
    const fix = databaseUrl
      ? 'Check that the server runs, and the host, port, user, password and database in CONSILIUM_DATABASE_URL.'
      : 'Point CONSILIUM_DATA_DIR at a folder that this user can write.';
    return [{ name, ok: false, detail: messageOf(error), fix }];
  }
}

async function checkSigningKey(host: Pick<Host, 'settings' | 'log'>): Promise<CheckResult[]> {
  const keyring = keyringOf(host.settings);
  // A log that cannot be opened has its own line.
  const manager = (await host.log().catch(() => undefined))?.dataSource.manager;
  if (!manager) return [];
  const name = 'signing key';
  try {
    await keptCheckpoint(manager, keyring);
    const key = keyring.existingKey((await newestCheckpoint(manager)) !== undefined);
    return key ? [{ name, ok: true, detail: `${fingerprintOf(publicKeyText(key))}, in ${keyring.folder}` }] : [];
  } catch (error) {
    if (!(error instanceof KeyFolderError)) throw error;
    return [{ name, ok: false, detail: 'no checkpoint or export can be signed', fix: error.message }];
  }
}
