import 'reflect-metadata';
import { DataSource, MigrationExecutor, type EntityManager } from 'typeorm';
import { messageOf, UsageError } from '#engine';
import { AdvisoryClaims, type Claims } from './claims';
import { EmbeddedStore } from './embedded/embedded-store';
import { ENTITIES } from './entities';
import { extendServiceRoles } from './grants';
import { CreateLog1798156800000 } from './migrations/1-create-log';
import { ExtendLog1798329600000 } from './migrations/2-extend-log';
import { ServerLink } from './server-link';

export interface DatabaseLocation {
  readonly dataDir: string;
  /** A PostgreSQL server. Without it, the log is embedded in `dataDir`. */
  readonly databaseUrl?: string;
  readonly databaseSilenceSeconds?: number;
  /** Told of trouble with the embedded store that is being waited out. */
  readonly warn?: (message: string) => void;
}

export interface Database {
  readonly dataSource: DataSource;
  readonly claims: Claims;
  readonly isEmbedded: boolean;
}

const MIGRATIONS = [CreateLog1798156800000, ExtendLog1798329600000];
/** It says which tables a connection expects. The first release has no number. */
const APPLICATION_NAME = `consilium/${MIGRATIONS.length}`;
const MIGRATION_LOCK = 0x636f6e73;
const INSUFFICIENT_PRIVILEGE = '42501';

/** Connects, and brings the tables up to date. */
export async function openDatabase(location: DatabaseLocation): Promise<Database & { readonly link?: ServerLink }> {
  const { dataDir, databaseUrl, databaseSilenceSeconds = 20, warn } = location;
  const silenceMs = Math.round(databaseSilenceSeconds * 1000);
  const link = databaseUrl ? new ServerLink(silenceMs) : undefined;
  const embedded = databaseUrl ? undefined : new EmbeddedStore(dataDir, warn ?? (() => undefined));
  const dataSource = new DataSource({
    type: 'postgres',
    entities: ENTITIES,
    migrations: MIGRATIONS,
    installExtensions: false,
    ...(embedded
      ? { driver: embedded.driver }
      : {
          url: databaseUrl,
          applicationName: APPLICATION_NAME,
          connectTimeoutMS: 10_000,
          poolSize: 6,
          extra: link?.poolOptions,
        }),
  });
  const claims = new AdvisoryClaims(dataSource, silenceMs);
  try {
    await dataSource.initialize();
    if (link) {
      // The claims take their connection now, so that a pool full of hanging queries cannot hide a frozen link.
      await claims.keep();
      link.watch(() => claims.keep());
    }
    await migrate(dataSource);
  } catch (error) {
    link?.close();
    if (dataSource.isInitialized) await dataSource.destroy();
    await embedded?.close();
    throw error;
  }
  return { dataSource, claims: embedded ?? claims, isEmbedded: embedded !== undefined, link };
}

/** A database's address without its password, for messages. */
export function describeDatabase(databaseUrl: string): string {
  if (!URL.canParse(databaseUrl)) return 'the address in CONSILIUM_DATABASE_URL';
  const { host, pathname } = new URL(databaseUrl);
  return `${host}${pathname}`;
}

async function migrate(dataSource: DataSource): Promise<void> {
  if (await isCurrent(dataSource)) return;
  try {
    await dataSource.transaction(async (manager) => {
      // Replicas start together.
      await manager.query(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
      await refuseOverlap(manager);
      await new MigrationExecutor(dataSource, manager.queryRunner).executePendingMigrations();
      await extendServiceRoles(manager);
    });
  } catch (error) {
    if ((error as { code?: string }).code !== INSUFFICIENT_PRIVILEGE) throw error;
    throw new UsageError(
      `the log's tables need creating or upgrading: run 'consilium migrate' as their owner (${messageOf(error)})`,
    );
  }
}

/** An earlier release that is running would not notice the change, and would write rows that lack the new columns. */
async function refuseOverlap(manager: EntityManager): Promise<void> {
  const earlier = await manager.query<unknown[]>(
    `SELECT 1 FROM pg_stat_activity
     WHERE datname = current_database() AND application_name ~ '^consilium(/[0-9]+)?$' AND application_name <> $1`,
    [APPLICATION_NAME],
  );
  if (earlier.length === 0) return;
  throw new UsageError(
    `the log's tables need upgrading, but an earlier release is still connected (${earlier.length} sessions). ` +
      'Stop its services and commands first: the two releases cannot overlap.',
  );
}

async function isCurrent(dataSource: DataSource): Promise<boolean> {
  const [table] = await dataSource.query<{ name: string | null }[]>(`SELECT to_regclass('migrations')::text AS name`);
  if (!table?.name) return false;
  const applied = await dataSource.query<{ name: string }[]>('SELECT name FROM migrations');
  const unknown = applied.find(({ name }) => !dataSource.migrations.some((migration) => migration.name === name));
  if (unknown) {
    throw new UsageError(
      `the database has migration ${unknown.name}, which this release does not know: upgrade Consilium`,
    );
  }
  return applied.length === MIGRATIONS.length;
}
