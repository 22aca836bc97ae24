import { randomBytes } from 'node:crypto';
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
import { decodeText, messageOf, sha256, UsageError } from '#engine';
import type { GatewaySettings } from '#platform/settings/gateway';

export const ROLES = ['submit', 'read', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Who made a request. The name goes into the access log and into reviews. */
export interface Caller {
  readonly name: string;
  readonly roles: readonly Role[];
  /** Present for a person who may see only these wards. */
  readonly wards?: readonly string[];
}

/** No key may take these names, so the access log cannot confuse a key with them. */
export const LOCAL_CALLER: Caller = { name: '(local)', roles: ['admin'] };
const SETTING_CALLER: Caller = { name: '(admin key)', roles: ['admin'] };
const KEY_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@'-]{0,63}$/u;

const keyRecordSchema = z.object({
  name: z.string(),
  roles: z.array(z.enum(ROLES)),
  sha256: z.string(),
  createdAt: z.iso.datetime({ offset: true }),
  expiresAt: z.iso.datetime({ offset: true }).optional(),
  revokedAt: z.iso.datetime({ offset: true }).optional(),
});
const keysFileSchema = z.object({ format: z.literal(1), keys: z.array(keyRecordSchema) });
export type KeyRecord = z.infer<typeof keyRecordSchema>;

export function keyState(record: KeyRecord, now = Date.now()): 'active' | 'expired' | 'revoked' {
  if (record.revokedAt) return 'revoked';
  return record.expiresAt && Date.parse(record.expiresAt) <= now ? 'expired' : 'active';
}

// A key holds 256 random bits, so a fast hash suffices: there is nothing to guess.
const digestOf = (key: string): string => sha256(key);

/** The keys file. It is read again whenever it changes, so a revocation needs no restart. */
export class ApiKeys {
  readonly file: string;
  private readonly adminDigest?: string;
  private loaded?: { stamp: string; records: readonly KeyRecord[] };

  constructor(settings: {
    readonly dataDir: string;
    readonly gateway: Pick<GatewaySettings, 'keysFile' | 'adminKey'>;
  }) {
    const { keysFile, adminKey } = settings.gateway;
    this.file = keysFile ?? join(settings.dataDir, 'api-keys.json');
    this.adminDigest = adminKey === undefined ? undefined : digestOf(adminKey);
  }

  /** Whether any key was ever set up. Revoking the last one does not open the gateway. */
  get inUse(): boolean {
    return this.adminDigest !== undefined || this.list().length > 0;
  }

  get anyActive(): boolean {
    return this.adminDigest !== undefined || this.list().some((record) => keyState(record) === 'active');
  }

  list(): readonly KeyRecord[] {
    const stats = statSync(this.file, { throwIfNoEntry: false });
    if (!stats) return [];
    const stamp = `${stats.ino}/${stats.mtimeMs}/${stats.size}`;
    if (this.loaded?.stamp !== stamp) this.loaded = { stamp, records: this.read() };
    return this.loaded.records;
  }

  identify(key: string): Caller | undefined {
    // Digests are compared, so the time that a comparison takes says nothing about a key.
    const digest = digestOf(key);
    if (digest === this.adminDigest) return SETTING_CALLER;
    const record = this.list().find((known) => known.sha256 === digest);
    return record && keyState(record) === 'active' ? { name: record.name, roles: record.roles } : undefined;
  }

  /** Returns the key, which is stored nowhere. */
  create(name: string, roles: readonly Role[], expiresAt?: Date): string {
    if (!KEY_NAME.test(name)) {
      throw new UsageError(
        "A key's name has up to 64 letters, digits, spaces and . _ @ ' -, and starts with a letter or digit.",
      );
    }
    const key = `csl_${randomBytes(32).toString('base64url')}`;
    this.update((records) => {
      if (records.some((record) => record.name === name && keyState(record) === 'active')) {
        throw new UsageError(`An active key is already named "${name}". Revoke it first, or choose another name.`);
      }
      const createdAt = new Date().toISOString();
      return [
        ...records,
        { name, roles: [...new Set(roles)], sha256: digestOf(key), createdAt, expiresAt: expiresAt?.toISOString() },
      ];
    });
    return key;
  }

  revoke(name: string): void {
    this.update((records) => {
      const revoked = records.find((record) => record.name === name && keyState(record) === 'active');
      if (!revoked) throw new UsageError(`No active key is named "${name}". See \`consilium keys list\`.`);
      return records.map((record) =>
        record === revoked ? { ...record, revokedAt: new Date().toISOString() } : record,
      );
    });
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
  private update(change: (records: readonly KeyRecord[]) => readonly KeyRecord[]): void {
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
