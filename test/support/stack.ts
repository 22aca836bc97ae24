import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'pg';

function required(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new Error(`${name} is not set. Use \`npm run test:stack\`, or \`npm run stack:up\` and \`. .stack/test-env\`.`);
}

/** The real servers. A test that needs one fails where it is missing, and is never skipped. */
export const servers = {
  get databaseUrl() {
    return required('TEST_DATABASE_URL');
  },
  get kafkaBrokers() {
    return required('TEST_KAFKA_BROKERS');
  },
  get elasticsearchUrl() {
    return required('TEST_ELASTICSEARCH_URL');
  },
  get folder() {
    return required('TEST_STACK_FOLDER');
  },
};

/** Valid as the name of a database or a role, and as a prefix of topics or indices. */
export function uniqueName(): string {
  return `test_${randomBytes(5).toString('hex')}`;
}

export async function query(url: string, sql: string, values?: unknown[]): Promise<any[]> {
  const client = new Client({ connectionString: url });
  client.on('error', () => undefined);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** An empty database, reached as the superuser. */
export async function freshDatabase(): Promise<{ name: string; url: string; drop(): Promise<void> }> {
  const name = uniqueName();
  await query(servers.databaseUrl, `CREATE DATABASE ${name}`);
  const url = new URL(servers.databaseUrl);
  url.pathname = name;
  const drop = async () => void (await query(servers.databaseUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`));
  return { name, url: url.href, drop };
}

/** Asks until the answer is truthy, and returns it. A probe that throws is asked again. */
export async function eventually<T>(
  what: string,
  probe: () => T | Promise<T>,
  { limitMs = 240_000, everyMs = 250 } = {},
): Promise<Exclude<NonNullable<T>, false>> {
  const deadline = Date.now() + limitMs;
  let lastError: unknown;
  do {
    try {
      const answer = await probe();
      if (answer) return answer as Exclude<NonNullable<T>, false>;
      lastError = undefined;
    } catch (error) {
      lastError = error;
    }
    await sleep(everyMs);
  } while (Date.now() < deadline);
  throw new Error(`Gave up waiting for ${what}${lastError ? `: ${String(lastError)}` : ''}`);
}

/** A promise that the test resolves. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
