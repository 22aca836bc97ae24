import type { KeyObject } from 'node:crypto';
import { MoreThan, type DataSource, type EntityManager } from 'typeorm';
import { canonicalJson, ConsiliumError, sha256 } from '#engine';
import { CheckpointEntity } from './entities';
import type { Anchor, Keyring, SignedCheckpoint } from './keyring';
import { publicKeyText, signText } from './signing';
import type { Succession } from './succession';

const CHECKPOINT_FORMAT = 'consilium-checkpoint/1';

export type SealedHead = readonly [streamId: string, sequence: number, hash: string];

/** The heads that changed since the checkpoint before. */
export interface Checkpoint {
  readonly format: typeof CHECKPOINT_FORMAT;
  readonly number: number;
  /** The SHA-256 of the body before, or empty for the first. */
  readonly previous: string;
  readonly time: string;
  readonly publicKey: string;
  readonly heads: readonly SealedHead[];
  /** Where the key has changed since the checkpoint before, so that an earlier public key still checks the log. */
  readonly successions?: readonly Succession[];
}

const MAX_HEADS = 2000;
const CHECKPOINT_LOCK = 0x636f6e74;
const PAGE_SIZE = 50;

/**
 * Signs every head that no checkpoint covers yet, and returns the last checkpoint that it wrote. With `always`, it writes
 * one even where there is no such head.
 */
export async function sealLog(
  dataSource: DataSource,
  keyring: Keyring,
  { always = false } = {},
): Promise<Anchor | undefined> {
  let newest: Anchor | undefined;
  for (let sealed = MAX_HEADS; sealed === MAX_HEADS;) {
    const written = await dataSource.transaction((manager) => writeCheckpoint(manager, keyring, always));
    if (written) keyring.keepAnchor((newest = written.checkpoint));
    sealed = written?.heads ?? 0;
  }
  return newest;
}

export async function hasUnsealed(dataSource: DataSource): Promise<boolean> {
  return (await dataSource.query<unknown[]>('SELECT 1 FROM streams WHERE NOT sealed LIMIT 1')).length > 0;
}

/** A first key is made only for a log that has never been signed. */
export async function signingKey(manager: EntityManager, keyring: Keyring): Promise<KeyObject> {
  return keyring.privateKey((await newestCheckpoint(manager)) !== undefined);
}

export async function newestCheckpoint(manager: EntityManager): Promise<SignedCheckpoint | undefined> {
  return (await manager.find(CheckpointEntity, { order: { number: 'DESC' }, take: 1 }))[0];
}

export async function checkpointAt(manager: EntityManager, number: number): Promise<SignedCheckpoint | undefined> {
  return (await manager.findOneBy(CheckpointEntity, { number })) ?? undefined;
}

/** Undefined for a body that is no checkpoint. It checks no signature. */
export function parseCheckpoint(body: string): Checkpoint | undefined {
  try {
    const checkpoint = JSON.parse(body) as Checkpoint;
    return checkpoint.format === CHECKPOINT_FORMAT && Array.isArray(checkpoint.heads) ? checkpoint : undefined;
  } catch {
    return undefined;
  }
}

/** The streams that have grown since a checkpoint. */
export async function streamsChangedAfter(dataSource: DataSource, number: number): Promise<Set<string>> {
  // The unsigned ones first: one that is signed meanwhile is then found in its checkpoint.
  const unsigned = await dataSource.query<{ id: string }[]>('SELECT id FROM streams WHERE NOT sealed');
  const ids = new Set(unsigned.map(({ id }) => id));
  for await (const { body } of readCheckpoints(dataSource, number)) {
    for (const [id] of parseCheckpoint(body)?.heads ?? []) ids.add(id);
  }
  return ids;
}

/** A log that was restored under another address has no copy of its own yet, and is held to the one that it left. */
export async function keptCheckpoint(manager: EntityManager, keyring: Keyring): Promise<Anchor | undefined> {
  const own = keyring.anchor();
  if (own) return own;
  const origin = await originOf(manager);
  return origin === undefined ? undefined : keyring.anchorOf(origin);
}

export async function originOf(manager: EntityManager): Promise<string | undefined> {
  const first = await checkpointAt(manager, 1);
  return first ? sha256(first.body) : undefined;
}

export async function* readCheckpoints(dataSource: DataSource, after = -(2 ** 31)): AsyncGenerator<SignedCheckpoint> {
  for (;;) {
    const page = await dataSource.manager.find(CheckpointEntity, {
      where: { number: MoreThan(after) },
      order: { number: 'ASC' },
      take: PAGE_SIZE,
    });
    const last = page.at(-1);
    if (!last) return;
    yield* page;
    after = last.number;
  }
}

async function writeCheckpoint(
  manager: EntityManager,
  keyring: Keyring,
  always: boolean,
): Promise<{ checkpoint: Anchor; heads: number } | undefined> {
  await manager.query(`SELECT pg_advisory_xact_lock(${CHECKPOINT_LOCK})`);
  const rows = await manager.query<{ id: string; sequence: number; head: string }[]>(
    `WITH sealed AS (
       UPDATE streams SET sealed = true
       WHERE id = ANY(ARRAY(SELECT id FROM streams WHERE NOT sealed LIMIT ${MAX_HEADS} FOR UPDATE SKIP LOCKED))
       RETURNING id, sequence, head)
     SELECT * FROM sealed ORDER BY id`,
  );
  if (rows.length === 0 && !always) return undefined;
  const anchor = await keptCheckpoint(manager, keyring);
  if (anchor) await requireAnchored(manager, anchor);

  const last = await newestCheckpoint(manager);
  const key = keyring.privateKey(last !== undefined);
  const publicKey = publicKeyText(key);
  const successions = last && parseCheckpoint(last.body)?.publicKey === publicKey ? [] : keyring.successions();
  const content: Checkpoint = {
    format: CHECKPOINT_FORMAT,
    number: (last?.number ?? 0) + 1,
    previous: last ? sha256(last.body) : '',
    time: new Date().toISOString(),
    publicKey,
    heads: rows.map(({ id, sequence, head }) => [id, sequence, head]),
    ...(successions.length > 0 && { successions }),
  };
  const body = canonicalJson(content);
  const checkpoint = { number: content.number, body, signature: signText(body, key) };
  await manager.insert(CheckpointEntity, { ...checkpoint });
  const origin = anchor?.origin ?? (await originOf(manager)) ?? '';
  return { checkpoint: { ...checkpoint, origin }, heads: rows.length };
}

/** Signing on top of a rolled-back or rewritten history would replace the only evidence of it. */
async function requireAnchored(manager: EntityManager, anchor: Anchor): Promise<void> {
  const stored = await checkpointAt(manager, anchor.number);
  if (stored?.body === anchor.body) return;
  throw new ConsiliumError(
    `no checkpoint is written, because the database lacks checkpoint ${anchor.number}, of which a copy is kept outside it. ` +
      "If it was restored or replaced on purpose, run 'consilium checkpoint forget'.",
  );
}
