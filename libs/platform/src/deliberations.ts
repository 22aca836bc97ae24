import {
  ArchivedError,
  changeWith,
  ConflictError,
  DELIBERATION_RETRIED,
  deriveChange,
  digestOf,
  dueStages,
  ErasedError,
  findAttempt,
  InputError,
  NotFoundError,
  outcomeOf,
  printable,
  purposeOf,
  statusOf,
  UsageError,
  type Change,
  type Deliberation,
  type EffectRecord,
  type NewEvent,
  type Pins,
  type RecordedEvent,
  type Subject,
} from '#engine';
import {
  eventOf,
  recordAccess,
  wasErased,
  type Arrival,
  type ListFilter,
  type ListRequest,
  type ListPage,
} from '#event-log';
import type { Host } from './host';
import { isTraced, tracing } from './monitoring/tracing';
import { delayOf } from './runtime/delays';
import { wakeMessages } from './runtime/messages';
import { retryThroughOutage, type OutagePolicy } from './runtime/outages';
import type { RestWatcher } from './runtime/rest-watcher';
import type { HasStreams } from './runtime/streams';
import { viewOf, type DeliberationView, type Result } from './views';

export interface SubmitOptions extends Arrival {
  /** The workflow's options. Default: those of the settings. */
  readonly options?: unknown;
  /** Default: it serves its case. */
  readonly purpose?: 'evaluation';
  /** Who sends it, for the access log: sending a case again can retry it, or show its recorded result. */
  readonly by?: string;
  /** What makes two submissions the same stream. Default: the input and everything pinned. */
  readonly identity?: string;
  /** The sender's W3C `traceparent`, to which the deliberation's trace is linked. */
  readonly traceparent?: string;
}

export interface Submitted {
  readonly id: string;
  readonly created: boolean;
}

/** A point in a deliberation's past. */
export interface Moment {
  readonly until?: number;
  readonly asOf?: Date;
}

export interface ListQuery extends Omit<ListRequest, 'limit' | 'workflows'> {
  readonly workflow?: string;
  readonly limit?: number;
}

const UNNAMED_SENDER = '(a sender)';
const DEFAULT_PAGE_SIZE = 50;
const MAX_ID_LENGTH = 256;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** Opening, finding and continuing deliberations, for every workflow. */
export class Deliberations {
  constructor(
    private readonly host: OutagePolicy & HasStreams & Pick<Host, 'log' | 'use' | 'workflows' | 'options'>,
    private readonly pinning: { pins(workflow: string, options: unknown): Promise<Pins> },
    private readonly rest: RestWatcher,
  ) {}

  /**
   * Committed when it returns. A repeated case is the same deliberation, retried if it had failed, and its case's
   * current result again. An evaluation takes a served deliberation that has completed, and leaves it as it is.
   */
  async submit(
    workflowName: string,
    input: unknown,
    { options, identity, traceparent, purpose, by = UNNAMED_SENDER, ...arrival }: SubmitOptions = {},
  ): Promise<Submitted> {
    const startedAt = Date.now();
    const workflow = this.host.workflows.current(workflowName);
    const subject = requireStorable(workflow.subject(input));
    const pins = await this.pinning.pins(workflowName, options ?? this.host.options(workflowName));
    const opening = { workflow: workflowName, version: workflow.version, pins, subject, input };
    const identifying = { ...opening, input: this.host.workflows.get(workflowName).identifyingInput?.(input) ?? input };
    const asServed = digestOf(identity === undefined ? identifying : [workflowName, identity]);
    const served = purpose && (await (await this.host.log()).directory.completed(asServed));
    if (served) return { id: served, created: false };

    const streams = await this.host.streams();
    const { id, status } = await streams.open(
      { ...opening, purpose },
      purpose ? digestOf([purpose, asServed]) : asServed,
      arrival,
    );
    if (isTraced(this.host.workflows, workflowName))
      (await this.host.use(tracing))?.start(id, 'intake', { kind: 'SERVER', startedAt, sentBy: traceparent }).end();
    if (status === 'failed' && (await this.retry(id))) await this.logAccess(by, 'retry', id);
    return { id, created: status === undefined };
  }

  /**
   * Leaves this deliberation's case with no current result until a later input has one. `by` is the stream that says
   * why, and nothing is done once that has recorded `sourceKey`.
   */
  async withdraw(id: string, { by, sourceKey }: { by: string; sourceKey?: string }): Promise<void> {
    await (await this.host.log()).currentResults.withdraw(id, by, sourceKey);
  }

  /** Submits, finishes whatever is unfinished, and waits. Some process must be running the stages. */
  async deliberate(workflow: string, input: unknown, options?: SubmitOptions): Promise<Result> {
    const { id, created } = await retryThroughOutage(this.host, () => this.submit(workflow, input, options));
    if (created) return this.awaitResult(id);
    const by = options?.by;
    if (by) await retryThroughOutage(this.host, () => this.logAccess(by, 'read', id));
    return this.awaken(id);
  }

  /** Retries a failed deliberation, or wakes an interrupted one, and waits. */
  async finish(id: string): Promise<Result> {
    return (await this.retry(id)) ? this.awaitResult(id) : this.awaken(id);
  }

  /** Waits until the deliberation is no longer running. */
  async awaitResult(id: string): Promise<Result> {
    const deliberation = await this.rest.wait(id);
    return deliberation ? this.resultOf(deliberation) : retryThroughOutage(this.host, () => this.result(id));
  }

  async result(id: string, moment?: Moment): Promise<Result> {
    try {
      return this.host.workflows.resultOf(await this.view(id, moment));
    } catch (error) {
      if (error instanceof ArchivedError) return this.archivedResult(id, error);
      if (error instanceof ErasedError)
        return { caseId: '', deliberationId: id, status: 'erased', error: error.message };
      throw error;
    }
  }

  /** Throws `ErasedError` where there is nothing left to show. */
  async view<State = unknown>(id: string, { until = Infinity, asOf }: Moment = {}): Promise<DeliberationView<State>> {
    const streams = await this.host.streams();
    const deliberation = await streams.read(
      id,
      ({ sequence, time }) => sequence <= until && (!asOf || new Date(time) <= asOf),
    );
    const view = asOf ? viewOf(deliberation, await streams.eventsOf(deliberation)) : await this.viewOf(deliberation);
    return view as DeliberationView<State>;
  }

  /**
   * A stream as it now stands, reading only what this process has not seen, and nothing if it has seen `sequence`.
   * Undefined where nothing of it is left.
   */
  async current<State>(id: string, sequence?: number): Promise<Deliberation<State> | undefined> {
    return (await (await this.host.streams()).current(id, sequence)) as Deliberation<State> | undefined;
  }

  /** What a deliberation that was opened now would be pinned to. */
  pins(workflow: string): Promise<Pins> {
    return this.pinning.pins(workflow, this.host.options(workflow));
  }

  /** An erased event's data is null. */
  async events(id: string, { after = 0 }: { after?: number } = {}): Promise<RecordedEvent[]> {
    const links = await (await this.host.log()).reader.read(id, Math.min(after, 2 ** 31 - 1));
    return links.map(eventOf).map(({ payload, ...event }) => event);
  }

  async list({ limit = DEFAULT_PAGE_SIZE, ...query }: ListQuery = {}): Promise<ListPage> {
    const filter = this.filterOf(query);
    return filter ? (await this.host.log()).directory.list({ ...filter, limit }) : { rows: [] };
  }

  /** How many rows `list` gives over all of its pages. */
  async count(query: ListQuery = {}): Promise<number> {
    const filter = this.filterOf(query);
    return filter ? (await this.host.log()).directory.count(filter) : 0;
  }

  /** Takes a deliberation id, a case id (its current result, or a newer one that is running), or a unique prefix of a deliberation id, in that order. */
  async resolve(reference: string, { asOf }: Moment = {}): Promise<string> {
    const { directory, dataSource } = await this.host.log();
    const { listedNames, deliberatingNames: names } = this.host.workflows;
    const text = reference.replaceAll('\0', '\ufffd');
    const byId = await directory.withPrefix(text);
    if (UUID.test(text) && byId[0]) return byId[0];
    const byCase =
      (await directory.latestOfCase(text, listedNames, asOf)) ?? (await directory.latestOfCase(text, names, asOf));
    if (byCase) return byCase;
    const [withdrawn] = asOf ? [] : (await directory.list({ caseId: text, workflows: names, limit: 1 })).rows;
    if (withdrawn)
      throw new NotFoundError(`case '${text}' has no result, since ${withdrawn.deliberationId} was withdrawn`);
    // Otherwise the id of an erased case could pass for the start of someone else's deliberation.
    if (await wasErased(dataSource.manager, text)) throw new NotFoundError(`case '${text}' was erased`);
    if (byId.length > 1) throw new UsageError(`more than one deliberation id begins with '${text}': give more of it`);
    if (byId[0]) return byId[0];
    throw new NotFoundError(
      `no deliberation or case has the id '${text}'${asOf ? ` as of ${asOf.toISOString()}` : ''}`,
    );
  }

  /** Renews a failed deliberation's allowance, so that it goes on from the failed step. False if it had not failed. */
  retry(id: string): Promise<boolean> {
    return this.change(
      id,
      (before, time) => before.failure && changeWith(before, [{ type: DELIBERATION_RETRIED, data: {} }], time),
    );
  }

  /** Calls the stages that have work due, in case their messages were lost with a process. */
  async wake(id: string): Promise<Deliberation> {
    const deliberation = await (await this.host.streams()).read(id);
    await (await this.host.log()).outbox.add(wakeMessages(deliberation, dueStages(deliberation)));
    return deliberation;
  }

  /** Gives a person's answer to a step that waits for one. */
  async answer(id: string, stepKey: string, result: unknown): Promise<void> {
    await this.change(id, (before, time) => {
      const attempt = findAttempt(before, stepKey);
      if (!attempt?.awaitsPerson)
        throw new ConflictError(`deliberation ${id} is not waiting for an answer to ${printable(stepKey)}`);
      const change = deriveChange(before, attempt, outcomeOf(result), time);
      const { rejected } = change.events[0]?.data as EffectRecord;
      if (rejected !== undefined) throw new InputError(rejected);
      return change;
    });
  }

  /**
   * Appends events that come from outside. A function is asked again whenever the stream has moved on. `seen` is the
   * sequence at which the caller has just found the stream, and spares a look at the log.
   */
  async record<State>(
    id: string,
    events: readonly NewEvent[] | ((state: State) => readonly NewEvent[]),
    seen?: number,
  ): Promise<void> {
    const decide = (before: Deliberation, time: string): Change | undefined => {
      const additions = typeof events === 'function' ? events(before.state as State) : events;
      return additions.length > 0 ? changeWith(before, additions, time) : undefined;
    };
    await this.change(id, decide, seen);
  }

  async countRunnable(): Promise<number> {
    return (await this.host.log()).directory.countRunning();
  }

  /** None where nothing can match: no stored text holds NUL. */
  private filterOf({ workflow, ...filter }: ListQuery): ListFilter | undefined {
    if ([filter.caseId, filter.patientId, filter.department, workflow].some((text) => text?.includes('\0')))
      return undefined;
    return { ...filter, workflows: workflow ? [workflow] : this.host.workflows.listedNames };
  }

  /** What the list still knows, and where the rest went. */
  private async archivedResult(id: string, { archive, message }: ArchivedError): Promise<Result> {
    const [row] = await (await this.host.log()).directory.rows([id]);
    const { caseId = '', forkOf, revision, supersededBy, withdrawn } = row ?? {};
    return {
      caseId,
      deliberationId: id,
      status: 'archived',
      forkOf,
      revision,
      supersededBy,
      withdrawn,
      archive,
      error: message,
    };
  }

  private async logAccess(by: string, action: string, id: string): Promise<void> {
    await recordAccess((await this.host.log()).dataSource, by, action, [id]);
  }

  private async awaken(id: string): Promise<Result> {
    const deliberation = await retryThroughOutage(this.host, () => this.wake(id));
    return statusOf(deliberation) === 'running' ? this.awaitResult(id) : this.resultOf(deliberation);
  }

  private async change(
    id: string,
    decide: (before: Deliberation, time: string) => Change | undefined,
    seen?: number,
  ): Promise<boolean> {
    const streams = await this.host.streams();
    for (let sequence = seen; ; sequence = undefined) {
      // Where there is no stream to change, reading it says why.
      const before = (await streams.current(id, sequence)) ?? (await streams.read(id));
      const change = decide(before, new Date().toISOString());
      if (!change) return false;
      if (await streams.append(before, change)) return true;
    }
  }

  private async resultOf(deliberation: Deliberation): Promise<Result> {
    return this.host.workflows.resultOf(await this.viewOf(deliberation));
  }

  private async viewOf(deliberation: Deliberation): Promise<DeliberationView> {
    const recorded = viewOf(deliberation, await (await this.host.streams()).eventsOf(deliberation));
    const delay = recorded.status === 'running' && (await delayOf(this.host, deliberation));
    const view = delay ? { ...recorded, delay } : recorded;
    if (!this.host.workflows.get(view.opening.workflow).current || purposeOf(view.opening) !== 'served') return view;
    const { currentResults } = await this.host.log();
    return { ...view, standing: await retryThroughOutage(this.host, () => currentResults.standing(view.id)) };
  }
}

export function requireStorable(subject: Subject): Subject {
  for (const [name, id] of Object.entries(subject) as [string, string | undefined][]) {
    if (id === undefined) continue;
    if (id === '' || id.length > MAX_ID_LENGTH)
      throw new InputError(`${name} must have 1 to ${MAX_ID_LENGTH} characters`);
    if (/\0|\p{Cs}/u.test(id)) throw new InputError(`${name} holds a character that is not text`);
  }
  return subject;
}
