import { isDeepStrictEqual } from 'node:util';
import { getHeapStatistics } from 'node:v8';
import { LRUCache } from 'lru-cache';
import {
  applyEvents,
  ConsiliumError,
  dueStages,
  ErasedError,
  faultPoint,
  NotFoundError,
  openDeliberation,
  purposeOf,
  serializeEvent,
  statusOf,
  type Change,
  type Deliberation,
  type Journal,
  type Opening,
  type RecordedEvent,
  type SerializedEvent,
  type Status,
} from '#engine';
import {
  eventOf,
  isArchived,
  isErased,
  lazyEventOf,
  refuseIfArchived,
  type Arrival,
  type EventLog,
  type Head,
  type Link,
  type Projection,
} from '#event-log';
import type { Host } from '../host';
import type { CurrentRules } from '../workflows/definition';
import { messagesFor } from './messages';

interface Stored {
  readonly head: Head;
  /** Not kept for a stream that stays open, since they would outweigh its state. */
  readonly events?: readonly RecordedEvent[];
  /** The length of their text. */
  readonly size: number;
}

export interface HasStreams {
  streams(): Promise<Streams>;
}

/** Enough for every open stay of a large hospital group. A stay's state is about as large as its events' text. */
const CACHED = { max: 50_000, maxSize: Math.floor(getHeapStatistics().heap_size_limit / 2) };
/** An idle entry may be a patient whom another process has erased. */
const CACHE_TTL_MS = 120_000;

/** Folded deliberations over the log. It keeps those that may go on, so that a stage reads only what is new. */
export class Streams implements Journal {
  private readonly cache = new LRUCache<string, Deliberation>({
    ...CACHED,
    ttl: CACHE_TTL_MS,
    sizeCalculation: (deliberation) => this.storedAs(deliberation).size,
  });
  private readonly justFinished = new LRUCache<string, Deliberation>({ max: 64, ttl: CACHE_TTL_MS });
  private readonly stored = new WeakMap<Deliberation, Stored>();

  constructor(
    private readonly log: EventLog,
    private readonly host: Pick<Host, 'signals' | 'workflows'>,
    /** Told of each deliberation that this process brings to rest. */
    private readonly onRest: (deliberation: Deliberation) => void,
  ) {}

  /** The stream as it now stands, or at least as far as `sequence`. Undefined where it is erased, archived or unknown. */
  async current(id: string, sequence = Infinity): Promise<Deliberation | undefined> {
    const cached = this.cache.get(id);
    if (cached) return cached.sequence >= sequence ? cached : this.catchUp(cached);
    const links = await this.log.reader.read(id);
    return links.length === 0 || isErased(links) || isArchived(links)
      ? undefined
      : this.remember(await this.fold(id, links));
  }

  /** Straight from the log, up to the last event that `includes` accepts. */
  async read(id: string, includes: (link: Link) => boolean = () => true): Promise<Deliberation> {
    const links = await this.log.reader.read(id);
    if (links.length === 0) throw new NotFoundError(`no deliberation has the id ${id}`);
    if (isErased(links)) throw new ErasedError(`deliberation ${id} was erased on ${links.at(-1)?.time}`);
    refuseIfArchived(id, links);
    const end = links.findLastIndex(includes);
    if (end < 0) throw new NotFoundError(`deliberation ${id} was not opened until ${links[0]?.time}`);
    return this.fold(id, links.slice(0, end + 1));
  }

  async eventsOf(deliberation: Deliberation): Promise<readonly RecordedEvent[]> {
    const { id, sequence } = deliberation;
    return this.storedAs(deliberation).events ?? (await this.log.reader.read(id)).slice(0, sequence).map(lazyEventOf);
  }

  /** `status` is that of a stream which existed already. */
  async open(opening: Opening, identity: string, arrival: Arrival = {}): Promise<{ id: string; status?: Status }> {
    const { workflows } = this.host;
    const workflow = workflows.version(opening.workflow, opening.version);
    const first = serializeEvent({ type: workflow.openingEvent, data: opening }, 1, new Date().toISOString(), null);
    const after = openDeliberation(crypto.randomUUID(), workflow, first, await this.log.artifacts.load(opening.pins));
    const change = { events: [first], after };
    const projection = projectionOf(change);
    const rules = this.currentRulesOf(after);
    await faultPoint('append.before', after.id);
    const opened = await this.log.writer.open({
      ...arrival,
      streamId: after.id,
      workflow: workflow.name,
      purpose: purposeOf(opening),
      caseId: opening.subject.caseId,
      names: workflows.namesOf(after),
      identity,
      forkOf: opening.forkOf,
      candidacy: rules && { isLookBack: rules.isLookBack?.(opening.input) ?? false },
      events: [first],
      messages: messagesFor(undefined, change),
      projection,
    });
    await faultPoint('append.after', after.id);
    if (opened.outcome === 'erased') throw new ErasedError('the case was sent before it was erased');
    if (opened.outcome === 'existing') return opened;
    this.committed(undefined, change, opened.head, projection);
    return { id: opened.id };
  }

  async append(before: Deliberation, change: Change): Promise<boolean> {
    const projection = projectionOf(change);
    const isAtEnd = projection.status === 'completed' || projection.status === 'failed';
    const finishes = isAtEnd && this.currentRulesOf(before) !== undefined && projection.status !== statusOf(before);
    const names = this.host.workflows.namesOf(change.after);
    const alarm = await this.alarmOf(before, change.after);
    await faultPoint('append.before', before.id);
    const head = await this.log.writer.append({
      streamId: before.id,
      expected: this.storedAs(before).head,
      events: change.events,
      messages: messagesFor(before, change),
      projection,
      finishes,
      alarm,
      names: isDeepStrictEqual(names, this.host.workflows.namesOf(before)) ? undefined : names,
    });
    if (head && finishes) this.justFinished.set(`${before.id}:${head.sequence}`, change.after);
    await faultPoint('append.after', before.id);
    if (head) this.committed(before, change, head, projection);
    else await this.requireMoved(before);
    return head !== undefined;
  }

  /** A stream as it stood when it finished at `sequence`. What this process has just finished needs no reading. */
  async finishedAt(id: string, sequence: number): Promise<Deliberation> {
    const name = `${id}:${sequence}`;
    const known = this.justFinished.get(name);
    this.justFinished.delete(name);
    return known && this.stored.has(known) ? known : this.read(id, (link) => link.sequence <= sequence);
  }

  async catchUp(known: Deliberation): Promise<Deliberation | undefined> {
    const tail = await this.log.reader.read(known.id, known.sequence);
    if (tail.length === 0) return known;
    if (isErased(tail) || isArchived(tail)) return this.forget(known.id);
    const events = tail.map(eventOf);
    const after = applyEvents(known, events);
    this.store(after, headOf(tail), events, known);
    return this.remember(after);
  }

  forget(id: string): undefined {
    this.cache.delete(id);
  }

  private currentRulesOf({ opening }: Deliberation): CurrentRules | undefined {
    return purposeOf(opening) === 'served' ? this.host.workflows.get(opening.workflow).current : undefined;
  }

  /** The series about which a change raises an alarm, if it does. */
  private async alarmOf({ id, opening, state }: Deliberation, after: Deliberation): Promise<string | undefined> {
    const { alarms } = this.host.workflows.get(opening.workflow);
    if (purposeOf(opening) !== 'served' || !alarms?.areRaised(state, after.state)) return undefined;
    const about = { caseId: opening.subject.caseId, names: this.host.workflows.namesOf(after), source: id };
    return (await this.log.writer.series.place({ ...about, workflow: alarms.about })).series;
  }

  private async fold(id: string, links: readonly Link[]): Promise<Deliberation> {
    const damaged = links.find((link, index) => link.payload === null || link.sequence !== index + 1);
    if (damaged)
      throw new ConsiliumError(
        `the record of ${id} is damaged at event ${damaged.sequence}: run 'consilium verify ${id}'`,
      );
    const events = links.map(eventOf);
    const first = events[0] as RecordedEvent;
    const { workflow, version, pins } = first.data as Opening;
    const opened = openDeliberation(
      id,
      this.host.workflows.version(workflow, version),
      first,
      await this.log.artifacts.load(pins),
    );
    const deliberation = applyEvents(opened, events.slice(1));
    this.store(deliberation, headOf(links), events);
    return deliberation;
  }

  /** A refused append with nothing new to fold would be tried again for ever. */
  private async requireMoved({ id, sequence }: Deliberation): Promise<void> {
    if ((await this.log.reader.read(id, sequence)).length > 0) return;
    this.forget(id);
    throw new ConsiliumError(`the record of ${id} does not end where its head says: run 'consilium verify ${id}'`);
  }

  private committed(
    before: Deliberation | undefined,
    { events, after }: Change,
    head: Head,
    { status, summary }: Projection,
  ): void {
    this.store(after, head, events, before);
    this.remember(after);
    const { id, workflow, openedAt, opening, state } = after;
    const previousStatus = before && statusOf(before);
    this.host.signals.emit('committed', {
      id,
      workflow: workflow.name,
      status,
      previousStatus,
      events,
      summary,
      openedAt,
      purpose: purposeOf(opening),
      state,
    });
    if (status !== 'running') this.onRest(after);
  }

  private remember(deliberation: Deliberation): Deliberation {
    const { id, sequence } = deliberation;
    const mayGoOn = statusOf(deliberation) === 'running' || deliberation.workflow.externalEvents?.length;
    if (!mayGoOn) this.forget(id);
    else if ((this.cache.peek(id)?.sequence ?? 0) < sequence) this.cache.set(id, deliberation);
    return deliberation;
  }

  private store(after: Deliberation, head: Head, added: readonly SerializedEvent[], before?: Deliberation): void {
    const { events = [], size = 0 } = before ? this.storedAs(before) : {};
    const grown = added.reduce((sum, { payload }) => sum + payload.length, size);
    const { ongoing } = this.host.workflows.get(after.workflow.name);
    this.stored.set(after, { head, events: ongoing ? undefined : [...events, ...added], size: grown });
  }

  private storedAs(deliberation: Deliberation): Stored {
    const stored = this.stored.get(deliberation);
    if (!stored) throw new Error(`deliberation ${deliberation.id} did not come from the log`);
    return stored;
  }
}

export function projectionOf({ after }: { after: Deliberation }): Projection {
  const summary = after.workflow.summarize(after.state);
  return {
    status: statusOf(after),
    due: dueStages(after),
    usage: after.usage,
    summary,
    review: after.review,
    presence: after.workflow.presence?.(after.state),
  };
}

function headOf(links: readonly Link[]): Head {
  const { sequence, hash } = links.at(-1) as Link;
  return { sequence, hash };
}
