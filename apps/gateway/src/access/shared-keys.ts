import { setTimeout as sleep } from 'node:timers/promises';
import type { DataSource, EntityManager } from 'typeorm';
import { Memo } from '#engine';
import type { Host } from '#platform';
import { KeyStore, newKey, revocation, type KeyChange, type KeyRecord } from './api-keys';
import type { Role } from './caller';
import { ApiKeys } from './keys-file';

/** A gateway uses what it has read for this long. A change waits as long, and so holds everywhere once it returns. */
const FRESH_MS = 250;
const KEYS_LOCK = 0x636f6e6b;

/** With PostgreSQL the keys are in the database, unless `gateway.keysFile` names a file. */
export async function openKeys(host: Pick<Host, 'settings' | 'log'>): Promise<KeyStore> {
  const { settings } = host;
  if (!settings.databaseUrl || settings.gateway.keysFile) return new ApiKeys(settings);
  return SharedKeys.open(host);
}

/** The keys that every replica knows. Those in the data folder's file count too, until the database revokes them. */
export class SharedKeys extends KeyStore {
  readonly place = 'The database';
  private readonly reading = new Memo<KeyRecord[]>(1, FRESH_MS);

  private constructor(
    private readonly dataSource: DataSource,
    private readonly file: ApiKeys,
    private stored: readonly KeyRecord[],
    adminKey: string | undefined,
  ) {
    super(adminKey);
  }

  static async open(host: Pick<Host, 'settings' | 'log'>): Promise<SharedKeys> {
    const { dataSource } = await host.log();
    const stored = await readKeys(dataSource.manager);
    return new SharedKeys(dataSource, new ApiKeys(host.settings), stored, host.settings.gateway.adminKey);
  }

  list(): readonly KeyRecord[] {
    const known = new Set(this.stored.map(({ sha256 }) => sha256));
    return [...this.file.list().filter(({ sha256 }) => !known.has(sha256)), ...this.stored];
  }

  /** Through an outage the last keys stand, and the route itself then says that the database is out of reach. */
  override async refresh(): Promise<void> {
    this.stored = await this.reading.get('', () => readKeys(this.dataSource.manager)).catch(() => this.stored);
  }

  async create(name: string, roles: readonly Role[], expiresAt?: Date): Promise<string> {
    const { key, change } = newKey(name, roles, expiresAt);
    await this.update(change);
    return key;
  }

  async revoke(name: string): Promise<void> {
    await this.update(revocation(name));
  }

  /** Copies the file's keys into the database, and returns those that were new there. */
  shareFile(): Promise<KeyRecord[]> {
    return this.update((records) => records.map((record) => (this.stored.includes(record) ? record : { ...record })));
  }

  /** Stores the records that the change makes anew, and returns them. */
  private async update(change: KeyChange): Promise<KeyRecord[]> {
    const written = await this.dataSource.transaction(async (manager) => {
      await manager.query(`SELECT pg_advisory_xact_lock(${KEYS_LOCK})`);
      this.stored = await readKeys(manager);
      const before = this.list();
      const changed = change(before).filter((record) => !before.includes(record));
      await manager.query(
        `INSERT INTO api_keys SELECT record ->> 'sha256', record FROM jsonb_array_elements($1::text::jsonb) AS record
         ON CONFLICT (sha256) DO UPDATE SET record = excluded.record`,
        [JSON.stringify(changed)],
      );
      return changed;
    });
    await sleep(FRESH_MS);
    await this.refresh();
    return written;
  }
}

async function readKeys(manager: EntityManager): Promise<KeyRecord[]> {
  const rows = await manager.query<{ record: KeyRecord }[]>(
    `SELECT record FROM api_keys ORDER BY record ->> 'createdAt'`,
  );
  return rows.map(({ record }) => record);
}
