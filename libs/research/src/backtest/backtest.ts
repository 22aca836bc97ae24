import { ArchivedError, digestOf, ErasedError, InputError, mapConcurrently, type Opening } from '#engine';
import { readSplit } from '#mortality/host/experts';
import type { MortalityPins, MortalityState } from '#mortality/rules';
import type { DeliberationView, ForkRequest, Platform } from '#platform';
import { Forks } from '#platform/audit/fork';
import { countCalls, NO_CALLS, type Calls } from './calls';
import { sideOf, type Pair, type Served } from './pair';

export interface Plan {
  readonly results: number;
  /** The change alters nothing that these depend on, so each stands for itself. */
  readonly untouched: number;
  /** Their forks are in the log already. */
  readonly done: number;
  readonly calls: Calls;
}

export interface Rerun {
  readonly pairs: readonly Pair[];
  /** Each names its case and cause. */
  readonly failures: readonly string[];
  /** Erased or archived since the backtest began. */
  readonly gone: number;
  /** Those that the change adds to every result under it. */
  readonly warnings: readonly string[];
}

type View = DeliberationView<MortalityState>;

/** Enough for the rules panel to share each commit. */
const IN_FLIGHT = 32;

const isSame = (opening: Opening, parent: Opening): boolean =>
  digestOf([opening.version, opening.pins, opening.input]) === digestOf([parent.version, parent.pins, parent.input]);

/** Forks served results under one change. The forks are its only state, so running it again resumes it. */
export class Backtest {
  private readonly forks: Forks;

  constructor(
    private readonly host: Platform,
    private readonly served: readonly Served[],
    change: ForkRequest,
  ) {
    this.forks = new Forks(host, change);
  }

  /** Opens no deliberation, and asks no language model. */
  async plan(onResult: () => void): Promise<Plan> {
    const plan = { results: 0, untouched: 0, done: 0, calls: { ...NO_CALLS } };
    const { artifacts } = await this.host.log();
    await this.forEachParent(IN_FLIGHT, onResult, async (parent) => {
      plan.results++;
      const opening = await this.forks.openingOf(parent);
      if (isSame(opening, parent.opening)) return void plan.untouched++;
      const id = await this.forks.find(opening);
      const existing = id === undefined ? undefined : await this.host.deliberations.view(id);
      if (existing?.status === 'completed') return void plan.done++;
      const pinned = (await artifacts.load(opening.pins)) as MortalityPins;
      const calls = await countCalls(this.host, { parent, opening, pinned, begun: existing?.events ?? [] });
      plan.calls.expected += calls.expected;
      plan.calls.withEveryRound += calls.withEveryRound;
    });
    return plan;
  }

  async run(plan: Plan, onResult: () => void): Promise<Rerun> {
    const { deliberations, settings } = this.host;
    const split = await readSplit(this.host);
    const pairs: Pair[] = [];
    const warnings = new Set<string>();
    const failures: string[] = [];
    // A service finishes the forks that an interruption leaves open, so few are open where they cost calls.
    const inFlight = plan.calls.expected > 0 ? settings.llm.concurrency : IN_FLIGHT;
    const stopWorking = await this.workOwnForks();
    const left = await this.forEachParent(inFlight, onResult, async (parent, served) => {
      const opening = await this.forks.openingOf(parent);
      let fork = parent;
      if (!isSame(opening, parent.opening)) {
        const { id } = await this.forks.open(opening);
        const { status, error } = await deliberations.awaitResult(id);
        if (status === 'failed') return void failures.push(`case ${served.caseId}: ${error}`);
        fork = await deliberations.view<MortalityState>(id);
      }
      const [before, after] = [parent.state.pinned, fork.state.pinned];
      for (const warning of after.warnings) if (!before.warnings.includes(warning)) warnings.add(warning);
      const isSeen = before.bundle.id !== after.bundle.id && (split.partOf(served) ?? 'test') !== 'test';
      pairs.push({ ...served, before: sideOf(parent), after: sideOf(fork), isSeen });
    }).finally(stopWorking);
    return { pairs, failures: [...left.refusals, ...failures], gone: left.gone, warnings: [...warnings] };
  }

  private async forEachParent(
    inFlight: number,
    onResult: () => void,
    action: (parent: View, served: Served) => Promise<void>,
  ): Promise<{ gone: number; refusals: string[] }> {
    const left = { gone: 0, refusals: [] as string[] };
    const each = async (served: Served): Promise<void> => {
      try {
        await action(await this.host.deliberations.view<MortalityState>(served.deliberationId), served);
      } catch (error) {
        if (error instanceof ErasedError || error instanceof ArchivedError) left.gone++;
        else if (error instanceof InputError) left.refusals.push(`case ${served.caseId}: ${error.message}`);
        else throw error;
      }
    };
    const finished = mapConcurrently(this.served, inFlight, each);
    while (!(await finished.next()).done) onResult();
    return left;
  }

  /**
   * This process has the changed settings, such as another endpoint, so it must never take a served case's work. It
   * joins no bus, and runs only the stages that its own appends make due.
   */
  private async workOwnForks(): Promise<() => Promise<void>> {
    const { outbox } = await this.host.log();
    const working = new Set<Promise<unknown>>();
    const unsubscribe = outbox.subscribe((messages) => {
      const wakes = messages.filter(({ topic }) => topic.startsWith('wake.'));
      // A stage's error reaches whoever waits for the fork, and a row that stays is only a spare wake.
      const work: Promise<unknown> = Promise.allSettled([
        outbox.delete(wakes.map(({ id }) => id)),
        ...wakes.flatMap(({ streamId, due }) => due.map((stage) => this.host.work(streamId, stage))),
      ]).then(() => working.delete(work));
      working.add(work);
    });
    return async () => {
      unsubscribe();
      await Promise.all(working);
    };
  }
}
