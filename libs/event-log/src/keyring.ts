import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z, type ZodType } from 'zod';
import { decodeText, messageOf, sha256, UsageError } from '#engine';
import { fingerprintOf, isSignedBy, publicKeyPem, publicKeyText } from './signing';
import { keysVouchedFor, signSuccession, successionSchema, type Succession } from './succession';
import { createWhole, replaceWhole } from './whole-files';

export interface SignedCheckpoint {
  readonly number: number;
  /** A `Checkpoint` as canonical JSON: the bytes that are signed. */
  readonly body: string;
  readonly signature: string;
}

/** The newest checkpoint of a log. `origin`, the digest of its first, tells whose it is wherever the log has moved. */
export interface Anchor extends SignedCheckpoint {
  readonly origin: string;
}

/** An anchor as it is kept elsewhere than in the key folder. `store` stands for the database's address. */
export interface AnchorCopy extends Anchor {
  readonly store: string;
}

/** A checkpoint by its number and the digest of its body. */
export interface CheckpointMark {
  readonly number: number;
  readonly digest: string;
}

/** The key folder lacks a file, or holds a wrong one. The message gives the way out. */
export class KeyFolderError extends UsageError {}

const ANCHOR_FILE = /^checkpoint-\w+\.json$/;
const SUCCESSION_FILE = /^succession-\w+\.json$/;
const PEM_BLOCK = /-----BEGIN [^]+?-----END [A-Z ]+-----/g;
const READ_ONLY: readonly unknown[] = ['EROFS', 'EACCES', 'EPERM'];
const IF_LOST = "If it is lost for good, run 'consilium signing-key rotate --lost'.";

const anchorSchema = z.object({ number: z.int(), body: z.string(), signature: z.string(), origin: z.string() });
const copySchema = anchorSchema.extend({ store: z.string() });
const markSchema = z.object({ number: z.int(), digest: z.string() });

/** What must stay outside the database for tampering inside it to show: the signing key and the newest checkpoint. */
export class Keyring {
  readonly publicKeyFile: string;
  readonly anchorFile: string;
  private readonly privateKeyFile: string;
  private readonly verifiedFile: string;
  private readonly store: string;
  /** Set where the anchor has a second home, so that the folder may be read-only. */
  private copies?: readonly AnchorCopy[];

  /** `store` names the database, since one folder may serve several. */
  constructor(
    readonly folder: string,
    store: string,
  ) {
    const name = (this.store = sha256(store).slice(0, 12));
    this.privateKeyFile = join(folder, 'signing-key.pem');
    this.publicKeyFile = join(folder, 'public-key.pem');
    this.anchorFile = join(folder, `checkpoint-${name}.json`);
    this.verifiedFile = join(folder, `verified-${name}.json`);
  }

  /** Read at each use, so that running services follow a rotation. Replicas that make the first one share it. */
  privateKey(logIsSigned: boolean): KeyObject {
    let key = this.existingKey(logIsSigned);
    while (!key) {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      createWhole(this.privateKeyFile, privateKeyPem(generateKeyPairSync('ed25519').privateKey));
      key = this.existingKey(logIsSigned);
    }
    if (this.publicKey() !== publicKeyText(key)) this.publish(key);
    return key;
  }

  get hasPrivateKey(): boolean {
    return existsSync(this.privateKeyFile);
  }

  /** Undefined where there has never been one. Throws where the one that was in use is gone. */
  existingKey(logIsSigned: boolean): KeyObject | undefined {
    // Asked first, because another replica may be making the first key just now.
    const hadOne = logIsSigned || existsSync(this.publicKeyFile) || this.filesNamed(ANCHOR_FILE).length > 0;
    if (!this.hasPrivateKey) {
      if (!hadOne) return undefined;
      throw new KeyFolderError(
        `the signing key ${this.privateKeyFile} is missing, so nothing can be signed. Restore it from a backup, ` +
          `or point audit.keyDir at the folder that has it. ${IF_LOST}`,
      );
    }
    const key = this.readPrivateKey();
    const known = this.publicKeys();
    if (known.length === 0 || known.includes(publicKeyText(key))) return key;
    throw new KeyFolderError(
      `the signing key ${this.privateKeyFile} does not belong to public-key.pem beside it, so nothing is signed. ` +
        `Restore the right key from a backup, or delete public-key.pem if that is the wrong file. ${IF_LOST}`,
    );
  }

  /** Puts a new key in the place of `old`, which is only a public key where the private one is lost. */
  replaceKey(old: KeyObject | string): Succession {
    const key = generateKeyPairSync('ed25519').privateKey;
    const succession = signSuccession(old, key);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    // In this order, whichever key a crash leaves in place is one that the folder vouches for.
    const file = join(this.folder, `succession-${fingerprintOf(succession.newKey)}.json`);
    replaceWhole(file, JSON.stringify(succession), 0o644);
    replaceWhole(this.privateKeyFile, privateKeyPem(key));
    this.publish(key);
    return succession;
  }

  /** That of the key in use. */
  publicKey(): string | undefined {
    return this.published()[0];
  }

  /** Every key that this installation has had, the one in use first. */
  publicKeys(): string[] {
    return [...keysVouchedFor(this.published(), this.successions())];
  }

  /** Oldest first. */
  successions(): Succession[] {
    return this.filesNamed(SUCCESSION_FILE)
      .map((file) => readRecord(file, successionSchema))
      .sort((a, b) => a.time.localeCompare(b.time));
  }

  /** Takes what the second home holds. An anchor vouches for a log, so only those that its own keys signed count. */
  adopt(copies: readonly AnchorCopy[]): void {
    const keys = this.publicKeys();
    this.copies = copies.filter(({ body, signature }) => keys.some((key) => isSignedBy(body, signature, key)));
  }

  copyOf(anchor: Anchor): AnchorCopy {
    return { ...anchor, store: this.store };
  }

  /** The one kept for this address. */
  anchor(): Anchor | undefined {
    const filed = existsSync(this.anchorFile) ? [readRecord(this.anchorFile, anchorSchema)] : [];
    return newestOf([...filed, ...(this.copies ?? []).filter(({ store }) => store === this.store)]);
  }

  /** The newest one kept for a log at any address. */
  anchorOf(origin: string): Anchor | undefined {
    const filed = this.filesNamed(ANCHOR_FILE).map((file) => readRecord(file, anchorSchema));
    return newestOf([...filed, ...(this.copies ?? [])].filter((anchor) => anchor.origin === origin));
  }

  keepAnchor(anchor: Anchor): void {
    try {
      if ((this.anchor()?.number ?? 0) < anchor.number) replaceWhole(this.anchorFile, JSON.stringify(anchor));
    } catch (error) {
      if (!this.copies || !READ_ONLY.includes((error as NodeJS.ErrnoException).code)) throw error;
    }
  }

  /** Removes the one for this address, and those of this log at any other. */
  forgetAnchors(origin: string | undefined): void {
    for (const file of this.filesNamed(ANCHOR_FILE)) {
      if (file === this.anchorFile || readRecord(file, anchorSchema).origin === origin) rmSync(file);
    }
  }

  /** The checkpoint up to which the whole log has been verified. */
  verified(): CheckpointMark | undefined {
    return existsSync(this.verifiedFile) ? readRecord(this.verifiedFile, markSchema) : undefined;
  }

  keepVerified(mark: CheckpointMark | undefined): void {
    if (mark) replaceWhole(this.verifiedFile, JSON.stringify(mark));
    else rmSync(this.verifiedFile, { force: true });
  }

  /** The earlier keys follow, so that this one file checks whatever the installation has signed. */
  private publish(key: KeyObject): void {
    const keys = keysVouchedFor([publicKeyText(key)], this.successions());
    replaceWhole(this.publicKeyFile, [...keys].map(publicKeyPem).join(''), 0o644);
  }

  private published(): string[] {
    try {
      return existsSync(this.publicKeyFile) ? readPublicKeys(this.publicKeyFile) : [];
    } catch (error) {
      throw new KeyFolderError(`${messageOf(error)}. Restore it, or delete it: the next signature writes it again.`);
    }
  }

  private readPrivateKey(): KeyObject {
    try {
      return createPrivateKey(readFileSync(this.privateKeyFile));
    } catch (error) {
      throw new KeyFolderError(
        `the signing key ${this.privateKeyFile} cannot be read (${messageOf(error)}), so nothing can be signed. ` +
          `Restore it from a backup. ${IF_LOST}`,
      );
    }
  }

  private filesNamed(pattern: RegExp): string[] {
    // To a user who may not enter it, the folder is as good as empty: such a one can still check an export.
    const names = existsSync(`${this.folder}/.`) ? readdirSync(this.folder) : [];
    return names.filter((name) => pattern.test(name)).map((name) => join(this.folder, name));
  }
}

/** Every key in a PEM file. */
export function readPublicKeys(file: string): string[] {
  try {
    const blocks = decodeText(readFileSync(file)).match(PEM_BLOCK);
    if (!blocks) throw new Error('it holds no key');
    return blocks.map((block) => publicKeyText(createPublicKey(block)));
  } catch (error) {
    throw new UsageError(`${file} cannot be read as a PEM public key: ${messageOf(error)}`);
  }
}

/** Undefined for whatever else the text may be. */
export function parseAnchorCopy(text: string): AnchorCopy | undefined {
  try {
    return copySchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function newestOf(anchors: Anchor[]): Anchor | undefined {
  return anchors.sort((a, b) => b.number - a.number)[0];
}

function privateKeyPem(key: KeyObject): string | Buffer {
  return key.export({ type: 'pkcs8', format: 'pem' });
}

function readRecord<Value>(file: string, schema: ZodType<Value>): Value {
  const text = readFileSync(file, 'utf8');
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new KeyFolderError(
      `${file} is ${text.trim() ? 'damaged' : 'empty'}. Restore it from a backup, or move it out of that folder.`,
    );
  }
}
