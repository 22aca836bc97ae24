import { messageOf } from '#engine';
import { describeDatabase } from '#event-log';
import type { Platform } from './platform';

export interface CheckResult {
  readonly name: string;
  readonly ok: boolean;
  readonly detail: string;
  readonly fix?: string;
}

interface Checkable {
  check(platform: Platform): Promise<CheckResult[]>;
}

const PARTS: Record<string, () => Promise<Checkable>> = {
  log: () => Promise.resolve({ check: checkLog }),
  bus: () => import('./resources/bus.js'),
  bundle: () => import('./resources/experts.js'),
  knowledge: () => import('./resources/knowledge.js'),
  'language model': () => import('./resources/llm.js'),
  graph: () => import('./resources/graph.js'),
};

/** Tests every configured service. One that fails does not keep the others from being tested. */
export async function checkPlatform(platform: Platform): Promise<CheckResult[]> {
  const results = Object.entries(PARTS).map(([name, load]) =>
    load()
      .then((part) => part.check(platform))
      .catch((error: unknown) => [{ name, ok: false, detail: messageOf(error) }]),
  );
  return (await Promise.all(results)).flat();
}

async function checkLog(platform: Platform): Promise<CheckResult[]> {
  const { databaseUrl, dataDir } = platform.settings;
  const name = databaseUrl ? 'PostgreSQL' : 'log';
  try {
    const log = await platform.log();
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
