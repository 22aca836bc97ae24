import { DELIBERATION_REVIEWED, mapConcurrently, NotFoundError, type Deliberation } from '#engine';
import { checkCheckpoints, eventOf, keptCheckpoint, type EventLog, type Link, type ListRow } from '#event-log';
import type { Platform } from '../platform';
import { projectionOf } from '../runtime/streams';
import { keyringOf } from './sealer';
import { Tally, type Problem, type VerifyReport } from './verdict';
import { verifyStream, type StreamCheck } from './verify-stream';

export interface VerifyOptions {
  /** Default: every stream. */
  readonly ids?: readonly string[];
  /** Also runs the ONNX models again. */
  readonly deep?: boolean;
  /** The public key that must have signed. Default: this installation's, without insisting. */
  readonly key?: string;
  onProgress?(streams: number): void;
}

const PAGE_SIZE = 32;
/** One page is read while the one before is derived. */
const PAGES_AT_ONCE = 2;

/** Proves the stored record: each chain, each derivation, and the signed checkpoints. */
export async function verifyLog(platform: Platform, options: VerifyOptions): Promise<VerifyReport> {
  const log = await platform.log();
  const keyring = keyringOf(platform.settings);
  // Read first, because a running service may write newer checkpoints meanwhile.
  const anchor = await keptCheckpoint(log.dataSource.manager, keyring);
  const tally = new Tally();
  const check: StreamCheck = {
    tally,
    loadPins: (pins) => log.artifacts.load(pins),
    deep: options.deep ? platform : undefined,
  };
  const ids = options.ids && new Set(options.ids);

  const absent: string[] = [];
  const pages = ids ? pagesOf([...ids]) : log.reader.ids(PAGE_SIZE);
  for await (const count of mapConcurrently(pages, PAGES_AT_ONCE, (page) => verifyPage(log, page, check, absent))) {
    options.onProgress?.(count);
  }

  const signed = await checkCheckpoints(log.dataSource, {
    ids,
    anchor,
    trustedKey: options.key ?? keyring.publicKey(),
    requireTrust: options.key !== undefined,
    report: ({ streamId, ...finding }) => tally.add({ deliberationId: streamId, ...finding }),
  });
  const unknown = absent.find((id) => !tally.hasProblemIn(id));
  if (unknown) throw new NotFoundError(`no deliberation has the id ${unknown}`);
  if (signed.untrusted > 0 && options.key === undefined) {
    tally.notes.push(
      `${signed.untrusted} checkpoints are signed by a key that is not this machine's, and prove nothing here. Give that key with --key.`,
    );
  }
  if (!anchor && signed.checkpoints > 0) {
    tally.notes.push(
      `No copy of the newest checkpoint is kept in ${keyring.anchorFile}, so removing the latest checkpoints would not show.`,
    );
  }
  return tally.report(signed);
}

async function verifyPage(
  log: EventLog,
  ids: readonly string[],
  check: StreamCheck,
  absent: string[],
): Promise<number> {
  // Rows first: a stream that grows meanwhile is then longer than its row says, and never shorter.
  const rows = new Map((await log.directory.rows(ids)).map((row) => [row.deliberationId, row]));
  const streams = await Promise.all(ids.map((id) => log.reader.read(id)));
  for (const [index, id] of ids.entries()) {
    const [links = [], row] = [streams[index], rows.get(id)];
    if (!row && links.length === 0) {
      absent.push(id);
      continue;
    }
    const finalCheck = (deliberation: Deliberation): string | undefined => row && compareRow(row, deliberation, links);
    const verdict = await verifyStream(id, links, { ...check, finalCheck });
    check.tally.count(typeof verdict === 'string' ? ((await compareHead(log, id, row, links)) ?? verdict) : verdict);
  }
  return ids.length;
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

/** Lists are read from the projection, so an altered row would mislead as much as an altered event. */
function compareRow(row: ListRow, after: Deliberation, links: readonly Link[]): string | undefined {
  if (row.events !== after.sequence) return undefined;
  const { workflow, forkOf, subject } = after.opening;
  const reviews = links.filter(({ type }) => type === DELIBERATION_REVIEWED).map(eventOf);
  const { status, review, summary } = projectionOf({ after, events: reviews });
  const { caseId, patientId } = subject;
  const derived = { workflow, forkOf, caseId, patientId, status, review, risk: summary.risk, dissent: summary.dissent };
  const field = (Object.keys(derived) as (keyof typeof derived)[]).find((name) => row[name] !== derived[name]);
  return field && `the list shows ${field} ${row[field]}, but the events give ${derived[field]}`;
}

function* pagesOf(ids: readonly string[]): Generator<string[]> {
  for (let start = 0; start < ids.length; start += PAGE_SIZE) yield ids.slice(start, start + PAGE_SIZE);
}
