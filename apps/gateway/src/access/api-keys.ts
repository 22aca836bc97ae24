import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { sha256, UsageError } from '#engine';
import { type Caller, type Role, ROLES } from './caller';

/** No key's name starts with a bracket, so the access log cannot confuse a key with this caller or the local one. */
const SETTING_CALLER: Caller = { name: '(admin key)', roles: ['admin'] };
const KEY_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@'-]{0,63}$/u;

export const keyRecordSchema = z.object({
  name: z.string(),
  roles: z.array(z.enum(ROLES)),
  sha256: z.string(),
  createdAt: z.iso.datetime({ offset: true }),
  expiresAt: z.iso.datetime({ offset: true }).optional(),
  revokedAt: z.iso.datetime({ offset: true }).optional(),
});
export type KeyRecord = z.infer<typeof keyRecordSchema>;

export function keyState(record: KeyRecord, now = Date.now()): 'active' | 'expired' | 'revoked' {
  if (record.revokedAt) return 'revoked';
  return record.expiresAt && Date.parse(record.expiresAt) <= now ? 'expired' : 'active';
}

// A key holds 256 random bits, so a fast hash suffices: there is nothing to guess.
const digestOf = (key: string): string => sha256(key);

export type KeyChange = (records: readonly KeyRecord[]) => readonly KeyRecord[];

export function newKey(name: string, roles: readonly Role[], expiresAt?: Date): { key: string; change: KeyChange } {
  if (!KEY_NAME.test(name)) {
    throw new UsageError(
      "A key's name has up to 64 letters, digits, spaces and . _ @ ' -, and starts with a letter or digit.",
    );
  }
  const key = `csl_${randomBytes(32).toString('base64url')}`;
  const change: KeyChange = (records) => {
    if (records.some((record) => record.name === name && keyState(record) === 'active')) {
      throw new UsageError(`An active key is already named "${name}". Revoke it first, or choose another name.`);
    }
    const createdAt = new Date().toISOString();
    return [
      ...records,
      { name, roles: [...new Set(roles)], sha256: digestOf(key), createdAt, expiresAt: expiresAt?.toISOString() },
    ];
  };
  return { key, change };
}

/** Of every active key with the name: a file and the database may each have one. */
export function revocation(name: string): KeyChange {
  const isMeant = (record: KeyRecord): boolean => record.name === name && keyState(record) === 'active';
  return (records) => {
    if (!records.some(isMeant)) throw new UsageError(`No active key is named "${name}". See \`consilium keys list\`.`);
    return records.map((record) => (isMeant(record) ? { ...record, revokedAt: new Date().toISOString() } : record));
  };
}

export abstract class KeyStore {
  /** Where the digests are kept, for messages. */
  abstract readonly place: string;
  private readonly adminDigest?: string;

  constructor(adminKey: string | undefined) {
    this.adminDigest = adminKey === undefined ? undefined : digestOf(adminKey);
  }

  abstract list(): readonly KeyRecord[];
  /** Returns the key, which is stored nowhere. */
  abstract create(name: string, roles: readonly Role[], expiresAt?: Date): string | Promise<string>;
  abstract revoke(name: string): void | Promise<void>;

  /** Brings `list` up to date, where it does not see to that itself. */
  async refresh(): Promise<void> {}

  /** Whether any key was ever set up. Revoking the last one does not open the gateway. */
  get inUse(): boolean {
    return this.adminDigest !== undefined || this.list().length > 0;
  }

  get anyActive(): boolean {
    return this.adminDigest !== undefined || this.list().some((record) => keyState(record) === 'active');
  }

  identify(key: string): Caller | undefined {
    // Digests are compared, so the time that a comparison takes says nothing about a key.
    const digest = digestOf(key);
    if (digest === this.adminDigest) return SETTING_CALLER;
    const record = this.list().find((known) => known.sha256 === digest);
    return record && keyState(record) === 'active' ? { name: record.name, roles: record.roles } : undefined;
  }
}
