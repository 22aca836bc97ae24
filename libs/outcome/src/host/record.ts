import { endingsFor, type Draft, type Ending } from '#ehr/pure';
import { canonicalJson, ErasedError, mapConcurrently, withoutUndefined, type Deliberation } from '#engine';
import { mayBeOnePatient, storedNames, wasErased } from '#event-log';
import { requireStorable, type DeliberatingHost } from '#platform';
import {
  caseAlias,
  isNews,
  isWithdrawal,
  OUTCOME,
  readStatedOutcomes,
  timeOf,
  type Names,
  type OutcomeState,
  type StatedOutcome,
  type Statement,
} from '../rules';

export const RECEIPT_STATUSES = ['recorded', 'corrected', 'unchanged', 'erased'] as const;

export interface Receipt {
  readonly caseId: string;
  /** `erased`: nothing was stored, since the case was erased. */
  readonly status: (typeof RECEIPT_STATUSES)[number];
  /** The stream that holds the case's outcome, for `show` and `verify`. */
  readonly outcomeId?: string;
  /** The log has no such case yet. */
  readonly waiting?: boolean;
}

export interface Origin {
  readonly by?: string;
  readonly sentAt?: Date;
}

type About = Names & { readonly caseId: string };

const RECORDED_AT_ONCE = 32;

async function hasCase(host: DeliberatingHost, caseId: string): Promise<boolean> {
  return (await (await host.log()).directory.latestOfCase(caseId, host.workflows.deliberatingNames)) !== undefined;
}

/** A case id can be two patients', and each then has a stream. */
async function findStream(host: DeliberatingHost, about: About): Promise<Deliberation<OutcomeState> | undefined> {
  const ids = await (await host.log()).presences.find(OUTCOME, [caseAlias(about.caseId)]);
  const { identifiers } = storedNames(about);
  const streams = await Promise.all(ids.map((id) => host.deliberations.current<OutcomeState>(id)));
  const fitting = streams.filter((stream) => {
    const known = stream && storedNames(stream.state.names).identifiers;
    return known && (known.length === 0 || identifiers.length === 0 || mayBeOnePatient(known, identifiers));
  });
  // What names nobody could be either patient's, so it stays apart from both.
  return fitting.length > 1 ? fitting.find((stream) => stream?.state.names.patientId === undefined) : fitting[0];
}

async function record(host: DeliberatingHost, about: About, statement: Statement, origin: Origin): Promise<Receipt> {
  const { caseId, patientId, patientIdentifiers } = about;
  const report = withoutUndefined({
    ...statement,
    patientId,
    patientIdentifiers,
    by: origin.by,
    receivedAt: Date.now(),
  });
  let id = (await findStream(host, about))?.id;
  if (id === undefined) {
    // A case with no stream may still have its encounter's or its patient's outcome to withdraw.
    if (statement.died === undefined && !(isWithdrawal(statement) && (await hasCase(host, caseId))))
      return { caseId, status: 'unchanged' };
    const identity = canonicalJson([caseId, storedNames(about).identifiers]);
    const opened = await host.deliberations.submit(OUTCOME, { caseId, first: report }, { identity, ...origin });
    if (opened.created) return { caseId, status: 'recorded', outcomeId: opened.id };
    id = opened.id;
  }
  let status: Receipt['status'] = 'unchanged';
  await host.deliberations.record<OutcomeState>(id, (state) => {
    const isCorrection = state.outcome !== undefined && state.outcome.died !== statement.died;
    const isNamedAnew = statement.died !== undefined && patientId !== undefined && state.names.patientId === undefined;
    status = isNamedAnew || isNews(state, statement) ? (isCorrection ? 'corrected' : 'recorded') : 'unchanged';
    return status === 'unchanged' ? [] : [{ type: 'outcome.reported', data: report }];
  });
  return { caseId, status, outcomeId: id };
}

async function recordUnlessErased(...args: Parameters<typeof record>): Promise<Receipt> {
  try {
    return await record(...args);
  } catch (error) {
    if (error instanceof ErasedError) return { caseId: args[1].caseId, status: 'erased' };
    throw error;
  }
}

/** Records what a whole case's input says of its end. Call it first, so that the result counts as made afterwards. */
export async function recordEndings(
  host: DeliberatingHost,
  about: About,
  endings: readonly Ending[] = [],
  sentAt?: Date,
): Promise<void> {
  for (const { left, ...statement } of endings) await recordUnlessErased(host, about, statement, { sentAt });
}

/** The same for a message of the live feed. `stays` are those that its drafts go to, oldest first. */
export async function recordFeedEndings(
  host: DeliberatingHost,
  endings: ReadonlyMap<Draft, readonly Ending[]>,
  stays: readonly { readonly header: Draft; readonly drafts: readonly Draft[] }[],
  sentAt?: Date,
): Promise<void> {
  for (const [draft, own] of endings) {
    const reached = stays.filter(({ drafts }) => drafts.includes(draft));
    // A patient can have died in only the last of their stays.
    for (const { header } of draft.scope === 'every-stay' ? reached.slice(-1) : reached)
      await recordEndings(host, header, endingsFor(header, own), sentAt);
  }
}

async function recordStated(host: DeliberatingHost, stated: StatedOutcome, origin: Origin): Promise<Receipt> {
  const about = { caseId: String(stated.caseId), patientId: stated.patientId?.toString() };
  const { caseId } = about;
  const { dataSource } = await host.log();
  const waiting = !(await hasCase(host, caseId));
  // A nightly file of outcomes must not bring back the id of someone who was erased.
  const aliases = about.patientId === caseId ? (['encounter', 'patient'] as const) : (['encounter'] as const);
  if (waiting && (await wasErased(dataSource.manager, caseId, aliases))) return { caseId, status: 'erased' };
  const statement: Statement = {
    basis: 'stated',
    died: stated.died === undefined ? undefined : Boolean(stated.died),
    at: stated.at === undefined ? undefined : timeOf(stated.at),
    issued: origin.sentAt?.getTime(),
  };
  return { ...(await recordUnlessErased(host, about, statement, origin)), waiting };
}

/** Each is committed when its receipt comes. Of several for one case, the last stands. */
export function recordOutcomes(
  host: DeliberatingHost,
  outcomes: readonly StatedOutcome[],
  origin: Origin = {},
): AsyncIterable<Receipt> {
  for (const { caseId, patientId } of outcomes)
    requireStorable({ caseId: String(caseId), patientId: patientId?.toString() });
  const latest = new Map<string, Promise<Receipt>>();
  return mapConcurrently(outcomes, RECORDED_AT_ONCE, (stated) => {
    const caseId = String(stated.caseId);
    const receipt = Promise.resolve(latest.get(caseId)).then(() => recordStated(host, stated, origin));
    latest.set(caseId, receipt);
    return receipt;
  });
}

/** Takes a message of the route or the topic. Throws `InputError`, with nothing stored, where any of it is wrong. */
export async function acceptOutcomes(
  host: DeliberatingHost,
  body: Uint8Array,
  origin?: Origin,
): Promise<{ outcomes: Receipt[] }> {
  const outcomes: Receipt[] = [];
  for await (const receipt of recordOutcomes(host, readStatedOutcomes(body), origin)) outcomes.push(receipt);
  return { outcomes };
}
