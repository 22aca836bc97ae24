import { ConflictError, UsageError } from '#engine';
import { fingerprintOf, newestCheckpoint, parseCheckpoint, signingKey, type Succession } from '#event-log';
import { keyringOf, seal, type SealNeeds } from './sealer';
import { signingFault } from './trust';

export interface Rotation {
  readonly oldKey: string;
  readonly newKey: string;
  /** False where the old key was lost, and so could not vouch for the new one. */
  readonly vouched: boolean;
  readonly publicKeyFile: string;
}

/** Replaces the signing key, and names both by their fingerprints. `lost` goes on without the old private key. */
export async function rotateSigningKey(host: SealNeeds, { lost = false } = {}): Promise<Rotation> {
  const keyring = keyringOf(host.settings);
  const { manager } = (await host.log()).dataSource;
  const succession = lost ? await succeedLostKey(host) : keyring.replaceKey(await signingKey(manager, keyring));
  // The change of key is then in the log at once, for whoever holds only one of the two public keys.
  await seal(host, { always: true });
  return {
    oldKey: fingerprintOf(succession.oldKey),
    newKey: fingerprintOf(succession.newKey),
    vouched: succession.byOldKey !== undefined,
    publicKeyFile: keyring.publicKeyFile,
  };
}

async function succeedLostKey(host: SealNeeds): Promise<Succession> {
  const keyring = keyringOf(host.settings);
  const newest = await newestCheckpoint((await host.log()).dataSource.manager);
  if (signingFault(keyring, newest !== undefined) === undefined) {
    throw new ConflictError('no signing key is lost: leave out --lost, so that the old key vouches for the new');
  }
  // The key folder's word counts before the database's.
  const lostKey = keyring.publicKey() ?? parseCheckpoint((keyring.anchor() ?? newest)?.body ?? '')?.publicKey;
  if (lostKey === undefined) {
    throw new UsageError(`nothing in this log was signed with the lost key: move the files out of ${keyring.folder}`);
  }
  return keyring.replaceKey(lostKey);
}
