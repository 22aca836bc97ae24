import type { DataSource } from 'typeorm';
import { sha256 } from '#engine';
import { parseCheckpoint, readCheckpoints, type Checkpoint, type SealedHead } from './checkpoints';
import type { SignedCheckpoint } from './keyring';
import { isSignedBy } from './signing';
import { keysVouchedFor, successionSchema } from './succession';

export interface CheckpointFinding {
  readonly streamId?: string;
  readonly sequence?: number;
  readonly difference: string;
}

export interface CheckpointScope {
  /** Only these streams' heads are compared. Default: all. */
  readonly ids?: ReadonlySet<string>;
  /** The newest checkpoint, as kept outside the database. It vouches for all before it. */
  readonly anchor?: SignedCheckpoint;
  readonly trustedKeys: Iterable<string>;
  /** One that was verified before. Only those after it are read. */
  readonly after?: SignedCheckpoint;
  /** Whether a checkpoint that nothing vouches for is a finding, and not only uncounted. */
  readonly requireTrust: boolean;
  report(finding: CheckpointFinding): void;
}

export interface CheckpointTally {
  readonly checkpoints: number;
  /** Streams whose last event a trusted checkpoint covers. */
  readonly covered: number;
  /** Checkpoints after the last one that the anchor or the trusted key vouches for. */
  readonly untrusted: number;
  /** The key of the newest checkpoint whose signature holds. */
  readonly signer?: string;
}

/** Walks the checkpoints, and compares each signed head with the stored event. It holds one checkpoint at a time. */
export async function checkCheckpoints(dataSource: DataSource, scope: CheckpointScope): Promise<CheckpointTally> {
  const { anchor, after, report } = scope;
  let previous = after;
  let anchored =
    anchor === undefined || (after !== undefined && (anchor.number < after.number || anchor.body === after.body));
  let trustedKeys = new Set(scope.trustedKeys);
  const tally = { checkpoints: 0, covered: 0, untrusted: 0, signer: after && parseCheckpoint(after.body)?.publicKey };
  let coveredIfTrusted = 0;

  for await (const signed of readCheckpoints(dataSource, after?.number)) {
    const checkpoint = openCheckpoint(signed, previous, report);
    previous = signed;
    tally.checkpoints++;
    if (!checkpoint) continue;
    const heads = checkpoint.heads.filter(([id]) => scope.ids?.has(id) ?? true);
    coveredIfTrusted += await compareHeads(dataSource, checkpoint.number, heads, report);
    tally.untrusted++;
    tally.signer = checkpoint.publicKey;
    if (checkpoint.successions) {
      trustedKeys = keysVouchedFor(trustedKeys, successionSchema.array().catch([]).parse(checkpoint.successions));
    }
    anchored ||= signed.body === anchor?.body;
    // Each checkpoint chains to the one before, so trusting it is trusting them all.
    if (trustedKeys.has(checkpoint.publicKey) || (signed.body === anchor?.body && !scope.requireTrust)) {
      Object.assign(tally, { covered: coveredIfTrusted, untrusted: 0 });
    }
  }

  if (anchor && !anchored) {
    const heads = parseCheckpoint(anchor.body)?.heads ?? [];
    await compareHeads(
      dataSource,
      anchor.number,
      heads.filter(([id]) => scope.ids?.has(id) ?? true),
      report,
    );
    report({
      difference: `checkpoint ${anchor.number}, of which a copy is kept outside the database, is missing from the database or differs`,
    });
  }
  if (scope.requireTrust && tally.untrusted > 0) {
    report({
      difference: `the last ${tally.untrusted} of ${tally.checkpoints} checkpoints are not signed by the trusted key`,
    });
  }
  return tally;
}

function openCheckpoint(
  signed: SignedCheckpoint,
  previous: SignedCheckpoint | undefined,
  report: CheckpointScope['report'],
): Checkpoint | undefined {
  const checkpoint = parseCheckpoint(signed.body);
  if (!checkpoint || !isSignedBy(signed.body, signed.signature, checkpoint.publicKey)) {
    report({ difference: `checkpoint ${signed.number} does not match its signature` });
    return undefined;
  }
  if (checkpoint.number !== signed.number || checkpoint.previous !== (previous ? sha256(previous.body) : '')) {
    report({
      difference: `checkpoint ${signed.number} does not follow from the one before: one was removed or replaced`,
    });
  }
  return checkpoint;
}

/** Returns how many of the heads are still their stream's last event. */
async function compareHeads(
  dataSource: DataSource,
  number: number,
  heads: readonly SealedHead[],
  report: CheckpointScope['report'],
): Promise<number> {
  if (heads.length === 0) return 0;
  const stored = await dataSource.query<{ hash: string | null; last: number | null }[]>(
    `SELECT (SELECT encode(hash, 'hex') FROM events WHERE stream_id = head.id AND sequence = head.sequence) AS hash,
            (SELECT max(sequence) FROM events WHERE stream_id = head.id) AS last
     FROM unnest($1::uuid[], $2::integer[]) WITH ORDINALITY AS head(id, sequence, place) ORDER BY place`,
    [heads.map(([id]) => id), heads.map(([, sequence]) => sequence)],
  );
  let current = 0;
  heads.forEach(([streamId, sequence, signedHash], index) => {
    const { hash = null, last = null } = stored[index] ?? {};
    const signedBy = `checkpoint ${number} signed`;
    if (last === null)
      report({ streamId, sequence: 1, difference: `the stream was removed: ${signedBy} its ${sequence} events` });
    else if (last < sequence)
      report({
        streamId,
        sequence: last + 1,
        difference: `the tail was cut: ${signedBy} ${sequence} events, and ${last} are left`,
      });
    else if (hash !== signedHash)
      report({
        streamId,
        sequence,
        difference: `the chain was rewritten at or before this event: ${signedBy} another hash`,
      });
    else if (last === sequence) current++;
  });
  return current;
}
