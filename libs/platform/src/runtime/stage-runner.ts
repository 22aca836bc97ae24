import { setTimeout as sleep } from 'node:timers/promises';
import {
  drive,
  dueStages,
  performWith,
  RecordedResults,
  type Deliberation,
  type Journal,
  type OutcomeSource,
} from '#engine';
import { claimName, eventOf } from '#event-log';
import type { OpenSpan } from '#telemetry/traces';
import type { Host } from '../host';
import { isTraced, traceEffects, tracing } from '../monitoring/tracing';
import { Cancellations } from './cancellations';
import { wakeMessages } from './messages';
import { retryThroughOutage, type OutagePolicy } from './outages';
import type { Ports } from './ports';
import type { HasStreams } from './streams';

type RunnerNeeds = OutagePolicy & HasStreams & Pick<Host, 'log' | 'use' | 'workflows'> & { readonly ports: Ports };

/**
 * A holder with effects in flight finds new steps by itself, when its next append conflicts. One with none lets go
 * within moments. So a short wait for a claim is enough, and the sweeper covers a holder that hangs.
 */
const CLAIM_WAITS_MS = [5, 10, 20, 50, 100, 200, 400, 800];

/** Runs the due steps of one stage of one deliberation, as their only handler in any process. */
export class StageRunner {
  private readonly active = new Map<string, { wokenAgain: boolean }>();
  private readonly cancellations: Cancellations;

  constructor(
    private readonly host: RunnerNeeds,
    private readonly draining: AbortSignal,
  ) {
    this.cancellations = new Cancellations(host);
  }

  async work(id: string, stage: string, neighbours?: readonly string[]): Promise<void> {
    const name = claimName(id, stage);
    const already = this.active.get(name);
    if (already) {
      already.wokenAgain = true;
      return;
    }
    const turn = { wokenAgain: true };
    this.active.set(name, turn);
    try {
      while (turn.wokenAgain) {
        turn.wokenAgain = false;
        await this.workClaimed(id, stage, neighbours);
      }
    } finally {
      this.active.delete(name);
    }
  }

  private async workClaimed(id: string, stage: string, neighbours?: readonly string[]): Promise<void> {
    const log = await this.host.log();
    const name = claimName(id, stage);
    if (!(await this.claim(name))) return;
    const end = await this.runSteps(id, stage, neighbours).finally(() => log.claims.release(name));
    const leftUndone = end && this.draining.aborted && !this.host.closing.aborted && dueStages(end).includes(stage);
    if (leftUndone) await log.outbox.add(wakeMessages(end, [stage]));
  }

  private async claim(name: string): Promise<boolean> {
    const { claims } = await this.host.log();
    for (const wait of CLAIM_WAITS_MS) {
      if (await retryThroughOutage(this.host, () => claims.tryClaim(name))) return true;
      await sleep(wait);
    }
    return false;
  }

  private async runSteps(id: string, stage: string, neighbours?: readonly string[]): Promise<Deliberation | undefined> {
    const { host, draining } = this;
    const startedAt = performance.now();
    const streams = await host.streams();
    const start = await retryThroughOutage(host, () => streams.current(id));
    if (!start || !dueStages(start).includes(stage)) return undefined;

    const journal: Journal = {
      append: (before, change) => retryThroughOutage(host, () => streams.append(before, change)),
      catchUp: (known) => retryThroughOutage(host, () => streams.catchUp(known)),
    };
    const traces = isTraced(host.workflows, start.workflow.name) ? await host.use(tracing) : undefined;
    const span = traces?.start(id, stage, { kind: 'CONSUMER' });
    const end = await this.cancellations
      .during(id, async (signal) =>
        drive(start, { journal, stage, neighbours, draining, outcomes: await this.outcomesFor(start, signal, span) }),
      )
      .finally(() => span?.end());
    host.signals.emit('worked', {
      workflow: start.workflow.name,
      stage,
      seconds: (performance.now() - startedAt) / 1000,
    });
    return end;
  }

  private async outcomesFor(
    { opening: { forkOf } }: Deliberation,
    signal: AbortSignal,
    span?: OpenSpan,
  ): Promise<OutcomeSource> {
    const untraced = performWith((kind) => this.host.ports.find(kind), signal);
    const perform = span ? traceEffects(span, untraced) : untraced;
    if (!forkOf) return perform;
    const { reader } = await this.host.log();
    const links = await retryThroughOutage(this.host, () => reader.read(forkOf));
    const parent = new RecordedResults(links.filter(({ payload }) => payload !== null).map(eventOf));
    return async (deliberation, attempt, recorded) => parent.find(attempt) ?? perform(deliberation, attempt, recorded);
  }
}
