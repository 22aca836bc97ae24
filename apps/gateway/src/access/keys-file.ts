import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { decodeText, messageOf, UsageError } from '#engine';
import type { GatewaySettings } from '#platform/settings/gateway';
import { type KeyChange, type KeyRecord, keyRecordSchema, KeyStore, newKey, revocation } from './api-keys';
import type { Role } from './caller';

const keysFileSchema = z.object({ format: z.literal(1), keys: z.array(keyRecordSchema) });

/** The keys file. It is read again whenever it changes, so a revocation needs no restart. */
export class ApiKeys extends KeyStore {
  readonly file: string;
  private loaded?: { stamp: string; records: readonly KeyRecord[] };

  constructor(settings: {
    readonly dataDir: string;
    readonly gateway: Pick<GatewaySettings, 'keysFile' | 'adminKey'>;
  }) {
    super(settings.gateway.adminKey);
    this.file = settings.gateway.keysFile ?? join(settings.dataDir, 'api-keys.json');
  }

  get place(): string {
    return this.file;
  }

  list(): readonly KeyRecord[] {
    const stats = statSync(this.file, { throwIfNoEntry: false });
    if (!stats) return [];
    const stamp = `${stats.ino}/${stats.mtimeMs}/${stats.size}`;
    if (this.loaded?.stamp !== stamp) this.loaded = { stamp, records: this.read() };
    return this.loaded.records;
  }

  create(name: string, roles: readonly Role[], expiresAt?: Date): string {
    const { key, change } = newKey(name, roles, expiresAt);
    this.update(change);
    return key;
  }

  revoke(name: string): void {
    this.update(revocation(name));
  }

  private read(): KeyRecord[] {
    try {
      return keysFileSchema.parse(JSON.parse(decodeText(readFileSync(this.file)))).keys;
    } catch (error) {
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      throw new UsageError(`The keys file ${this.file} cannot be read: ${cause}`);
    }
  }

  /** The next version of the file is also its lock, so two commands cannot lose each other's change. */
  private update(change: KeyChange): void {
    const next = `${this.file}.lock`;
    const descriptor = openExclusively(next);
    try {
      writeFileSync(descriptor, `${JSON.stringify({ format: 1, keys: change(this.list()) }, null, 2)}\n`);
      fsyncSync(descriptor);
    } catch (error) {
      closeSync(descriptor);
      rmSync(next);
      throw error;
    }
    closeSync(descriptor);
    renameSync(next, this.file);
  }
}

function openExclusively(file: string): number {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    return openSync(file, 'wx', 0o600);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST')
      throw new UsageError(`Cannot write keys: ${messageOf(error)}`);
    throw new UsageError(`Another command is changing the keys. If none is running, delete ${file}.`);
  }
}
