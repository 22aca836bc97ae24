import { availableParallelism } from 'node:os';
import { mapConcurrently, messageOf, NotFoundError } from '#engine';
import {
  checkCheckpoints,
  keptCheckpoint,
  KeyFolderError,
  newestCheckpoint,
  type EventLog,
  type Link,
  type ListRow,
} from '#event-log';
import { CheckpointTopic } from '../bus/checkpoint-topic';
import type { Host } from '../host';
import { archiveFolders } from './archive-files';
import type { ExportFile } from './export-format';
import { keyringOf } from './sealer';
import { signingFault, Trust } from './trust';
import { Tally, type Problem, type VerifyReport } from './verdict';
import { compareArchiveIndex, verifyArchives } from './verify-archives';
import { keepPlace, reachOfAdditions, reachOfIds, WHOLE_LOG } from './verify-scope';
import { verifyStored, type StoredStream } from './verify-stored';
import type { Rerunner, StreamCheck } from './verify-stream';
import { VerifyThread } from './verify-thread';

export type VerifyNeeds = Rerunner &
  Pick<Host, 'log' | 'settings' | 'workflows' | 'use'> & { readonly verifyWorker?: string };

export interface VerifyOptions {
  /** Default: every stream. */
  readonly ids?: readonly string[];
  /** Only what was added since the last verification of the log that passed. */
  readonly incremental?: boolean;
  /** Folders in which every archive must be, besides those of the settings. Without any, archives are only counted. */
  readonly archives?: readonly string[];
  /** Also runs the ONNX models again. */
  readonly deep?: boolean;
  /** The public key, or keys, that must have signed. Default: this installation's, without insisting. */
  readonly key?: string | readonly string[];
  onProgress?(streams: number): void;
}

const PAGE_SIZE = 32;
/** Pages are read while earlier ones are derived, here and on the second thread. */
const PAGES_AT_ONCE = 4;
/** A small log is verified sooner than a thread starts. */
const PAGES_BEFORE_THREAD = 8;

/** Proves the stored record: each chain, each derivation, and the signed checkpoints. */
export async function verifyLog(host: VerifyNeeds, options: VerifyOptions): Promise<VerifyReport> {
  const log = await host.log();
  const { manager } = log.dataSource;
  const keyring = keyringOf(host.settings);
  const trust = new Trust(keyring, options.key);
  const folders = archiveFolders(host.settings, options.archives);
  const tally = new Tally();
  let areBroken = false;
  const report = (problem: Problem): void => {
    areBroken = true;
    tally.add(problem);
  };
  // Read first, because a running service may write newer checkpoints meanwhile.
  const topic = CheckpointTopic.of(host);
  await topic
    ?.read()
    .then((copies) => keyring.adopt(copies))
    .catch((error: unknown) => tally.notes.push(`Removing the latest checkpoints may not show: ${messageOf(error)}`));
  const anchor = await keptCheckpoint(manager, keyring).catch((error: unknown) => {
    if (!(error instanceof KeyFolderError)) throw error;
    report({ difference: `the copy of the newest checkpoint cannot be compared: ${error.message}` });
    return null;
  });
  const newest = await newestCheckpoint(manager);
  const additions = options.incremental ? await reachOfAdditions(log, keyring) : undefined;
  const { scope, ids, after } = options.ids ? reachOfIds(options.ids) : (additions ?? WHOLE_LOG);
  const check: StreamCheck = {
    workflows: host.workflows,
    tally,
    loadPins: (pins) => log.artifacts.load(pins),
    deep: options.deep ? host : undefined,
  };

  const pages = ids ? pagesOf([...ids]) : log.reader.ids(PAGE_SIZE);
  const absent = await verifyPages(log, pages, check, host.verifyWorker, (count) => options.onProgress?.(count));

  const { signer, untrusted, ...signed } = await checkCheckpoints(log.dataSource, {
    ids,
    after,
    anchor: anchor ?? undefined,
    trustedKeys: trust.keys,
    requireTrust: trust.isGiven,
    report: ({ streamId, ...finding }) => report({ deliberationId: streamId, ...finding }),
  });
  const unknown = options.ids && absent.find((id) => !tally.hasProblemIn(id));
  if (unknown) throw new NotFoundError(`no deliberation has the id ${unknown}`);
  if (folders.length > 0) {
    // Where the log's own signer is unknown, the hashes that it kept are all there is to go by.
    const isTrusted = ({ publicKey, successions }: ExportFile): boolean =>
      untrusted > 0 || new Trust(keyring, options.key, successions).keys.has(publicKey);
    await verifyArchives(log, { ...check, folders, ids, isTrusted });
  }

  const fault = !trust.isGiven && untrusted === 0 && newest && !keyring.hasPrivateKey && signingFault(keyring, true);
  const notes = [
    untrusted > 0 &&
      !trust.isGiven &&
      `${untrusted} checkpoints are signed by a key that is not this machine's, and prove nothing here. Give that key with --key.`,
    anchor === undefined &&
      newest &&
      `No copy of the newest checkpoint is kept in ${topic?.name ?? keyring.anchorFile}, so removing the latest checkpoints would not show.`,
    tally.archived > 0 &&
      folders.length === 0 &&
      `The content of ${tally.archived} archived deliberations was not checked. Give their folder with --archive.`,
    fault && `What is added now is not covered: ${fault}`,
    options.incremental && !additions && 'No earlier verification of this log is on record, so all of it was checked.',
  ];
  tally.notes.push(...notes.filter((note) => typeof note === 'string'));
  const verdict = tally.report(scope, {
    ...signed,
    signer: signer === undefined ? undefined : trust.signer(signer, untrusted === 0),
    keyWasGiven: trust.isGiven,
    areBroken,
  });
  if (options.ids || trust.isGiven) return verdict;

  // After a failure the next run checks everything, so that a known fault never drops out of view.
  const unkept = keepPlace(keyring, verdict.ok && verdict.trusted ? newest : undefined);
  const note = `The next run cannot start from here: ${unkept}`;
  return unkept && options.incremental ? { ...verdict, notes: [...verdict.notes, note] } : verdict;
}

async function readPage(log: EventLog, ids: readonly string[]): Promise<StoredStream[]> {
  // Rows first: a stream that grows meanwhile is then longer than its row says, and never shorter.
  const rows = new Map((await log.directory.rows(ids)).map((row) => [row.deliberationId, row]));
  return Promise.all(ids.map(async (id) => ({ id, links: await log.reader.read(id), row: rows.get(id) })));
}

/** Counts each stream's verdict, and returns the ids of which the log holds nothing. */
async function verifyPages(
  log: EventLog,
  pages: Iterable<string[]> | AsyncIterable<string[]>,
  check: StreamCheck,
  worker: string | undefined,
  onProgress: (streams: number) => void,
): Promise<string[]> {
  const absent: string[] = [];
  let thread: VerifyThread | undefined;
  let pagesRead = 0;
  const verifyPage = async (ids: readonly string[]): Promise<number> => {
    const streams = await readPage(log, ids);
    if (++pagesRead === PAGES_BEFORE_THREAD && worker && !check.deep && availableParallelism() > 1) {
      thread = new VerifyThread(worker, (digests) => log.artifacts.bodies(digests));
    }
    const proven = thread?.hasRoom ? await thread.prove(streams) : [];
    for (const [index, stream] of streams.entries()) {
      const { id, row, links } = stream;
      if (!row && links.length === 0) {
        absent.push(id);
        continue;
      }
      if (proven[index]) check.tally.events += links.length;
      const verdict = proven[index] ? 'derived' : await verifyStored(stream, check);
      if (typeof verdict !== 'string') check.tally.count(verdict);
      else
        check.tally.count(
          (await compareHead(log, id, row, links)) ?? (await compareArchiveIndex(log, id, links)) ?? verdict,
        );
    }
    return ids.length;
  };
  try {
    for await (const count of mapConcurrently(pages, PAGES_AT_ONCE, verifyPage)) onProgress(count);
    return absent;
  } finally {
    await thread?.close();
  }
}

async function compareHead(
  log: EventLog,
  deliberationId: string,
  row: ListRow | undefined,
  links: readonly Link[],
): Promise<Problem | undefined> {
  if (!row) return { deliberationId, sequence: 1, difference: 'the stream has events, but was removed from the list' };
  if (row.events > links.length) {
    const difference = `the tail was cut: the stream had ${row.events} events, and ${links.length} are left`;
    return { deliberationId, sequence: links.length + 1, difference };
  }
  // A row that was only overtaken by an append has caught up by now.
  const listed =
    row.events < links.length ? ((await log.directory.rows([deliberationId]))[0]?.events ?? 0) : row.events;
  if (listed >= links.length) return undefined;
  return {
    deliberationId,
    sequence: listed + 1,
    difference: `the list knows ${listed} of the stream's ${links.length} events`,
  };
}

function* pagesOf(ids: readonly string[]): Generator<string[]> {
  for (let start = 0; start < ids.length; start += PAGE_SIZE) yield ids.slice(start, start + PAGE_SIZE);
}
