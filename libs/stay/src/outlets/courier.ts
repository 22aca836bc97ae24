import { settlesWithin } from '#bus';
import { ConsiliumError } from '#engine';
import { DELIVERY_KINDS, isOutage, OWED_STATES, type Delivery, type DeliveryOutcome, type EventLog } from '#event-log';
import { retryThroughOutage, type DeliberatingHost, type Host, type RunningConnection } from '#platform';
import { telemetry } from '#platform/monitoring/telemetry';
import type { Telemetry } from '#telemetry';
import { readBulletin, type Bulletin } from './bulletin';
import { NotTaken } from './http';

const LOOK_EVERY_MS = 250;
const CASES_AT_ONCE = 8;
const FIRST_WAIT_MS = 1000;
/** Short, because a critical value may be among what waits. */
const LONGEST_WAIT_MS = 60_000;
const LONGEST_STATED_WAIT_MS = 3_600_000;
const OUTCOMES = { settled: 'delivered', waiting: 'failed', refused: 'refused' };

/** Sends one message. Throws `NotTaken` where the other system does not take it. */
export type Send = () => Promise<void>;

export interface Outlet {
  readonly name: string;
  /** Undefined where this outlet has nothing to say. */
  compose(delivery: Delivery, bulletin: Bulletin): Send | undefined | Promise<Send | undefined>;
}

/** Doubles with each attempt, and is spread, so that a receiver that comes back is not met by all at once. */
export function waitAfter(attempts: number, statedMs = 0): number {
  const own = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** attempts) * (0.75 + Math.random() / 4);
  return Math.max(own, Math.min(statedMs, LONGEST_STATED_WAIT_MS));
}

export async function startCourier(host: DeliberatingHost, outlet: Outlet): Promise<RunningConnection> {
  const [log, monitor] = [await host.log(), await host.use(telemetry)];
  await retryThroughOutage(host, async () => {
    await log.deliveries.open(outlet.name);
    // A restart often follows a mended setting.
    await log.deliveries.resend({ outlet: outlet.name, state: 'waiting' });
  });
  return new Courier(host, log, monitor, outlet);
}

/** Throws `NotTaken` where the outlet is halted. */
export async function describeBacklog(host: Pick<Host, 'log'>, outlet: string): Promise<string> {
  const { waiting, refused, haltedBy } = await (await host.log()).deliveries.backlog(outlet);
  if (haltedBy) throw new NotTaken(haltedBy);
  return `${waiting} waiting, ${refused} refused`;
}

/** Sends what one outlet owes. A claim on each case keeps its messages in order, however many replicas run. */
class Courier implements RunningConnection {
  private readonly inHand = new Map<string, Promise<void>>();
  private readonly metrics: Telemetry['outlets'];
  private readonly unwatch: (() => void)[];
  private readonly running: Promise<void>;
  private isStopping = false;
  private lastTrouble?: string;
  private lookAgain = (): void => undefined;

  constructor(
    private readonly host: DeliberatingHost,
    private readonly log: EventLog,
    private readonly monitor: Telemetry,
    private readonly outlet: Outlet,
  ) {
    const { name } = outlet;
    this.metrics = monitor.outlets;
    for (const kind of DELIVERY_KINDS)
      for (const outcome of Object.values(OUTCOMES)) this.metrics.attempts({ outlet: name, kind, outcome }, 0);
    this.unwatch = [
      this.metrics.oldestAge(async () => [{ outlet: name, value: (await log.deliveries.backlog(name)).oldestSeconds }]),
      this.metrics.owed(async () => {
        const backlog = await log.deliveries.backlog(name);
        return OWED_STATES.map((state) => ({ outlet: name, state, value: backlog[state] }));
      }),
    ];
    this.running = this.run();
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.unwatch.forEach((unwatch) => unwatch());
    this.lookAgain();
    await this.running;
    await Promise.all(this.inHand.values());
  }

  private async run(): Promise<void> {
    while (!this.isStopping) {
      const freed = new Promise<void>((resolve) => (this.lookAgain = resolve));
      await this.takeDue().catch((error: unknown) => this.report(error));
      await settlesWithin(LOOK_EVERY_MS, freed);
    }
  }

  private async takeDue(): Promise<void> {
    const { inHand, log, outlet } = this;
    for (const series of await log.deliveries.dueSeries(outlet.name, [...inHand.keys()], CASES_AT_ONCE - inHand.size)) {
      const work = this.sendCase(series).catch((error: unknown) => this.report(error));
      inHand.set(
        series,
        work.then((isDone) => {
          inHand.delete(series);
          // Only success speeds the loop up, so a receiver that is down gets a few requests a second at most.
          if (isDone) this.lookAgain();
        }),
      );
    }
  }

  /** Whether all that was due is done with. */
  private async sendCase(series: string): Promise<boolean> {
    const { claims, deliveries } = this.log;
    const claim = `outlet/${this.outlet.name}/${series}`;
    if (!(await claims.tryClaim(claim))) return false;
    try {
      for (const delivery of await deliveries.due(this.outlet.name, series)) {
        const outcome = await this.attempt(delivery);
        await deliveries.settle(delivery, outcome);
        if (outcome.state === 'waiting' || this.isStopping) return false;
      }
      return true;
    } finally {
      await claims.release(claim);
    }
  }

  private async attempt(delivery: Delivery): Promise<DeliveryOutcome> {
    let outcome: DeliveryOutcome = { state: 'settled' };
    try {
      const bulletin = await readBulletin(this.host, delivery.series, delivery.streamId);
      const send = bulletin && (await this.outlet.compose(delivery, bulletin));
      if (!send || !(await this.log.deliveries.offer(delivery))) return outcome;
      await send();
      this.lastTrouble = undefined;
    } catch (error) {
      if (isOutage(error)) throw error;
      if (error instanceof NotTaken && error.more.halts)
        await this.log.deliveries.halt(this.outlet.name, error.message);
      outcome = this.outcomeOf(error, delivery);
    }
    this.metrics.attempts({ outlet: this.outlet.name, kind: delivery.kind, outcome: OUTCOMES[outcome.state] });
    return outcome;
  }

  private outcomeOf(error: unknown, { id, attempts }: Delivery): DeliveryOutcome {
    if (!(error instanceof NotTaken)) {
      this.report(error);
      // Such as a damaged record, which no further attempt mends.
      if (error instanceof ConsiliumError) return { state: 'refused', cause: error.message };
      return { state: 'waiting', cause: "an unexpected error: see the service's log", waitMs: waitAfter(attempts) };
    }
    const { message, explanation: cause, more } = error;
    const { name: outlet } = this.outlet;
    if (more.isFinal || message !== this.lastTrouble)
      this.monitor.logger.warn({ outlet, deliveryId: id }, `A delivery failed: ${message}. See: consilium deliveries`);
    this.lastTrouble = message;
    return more.isFinal
      ? { state: 'refused', cause }
      : { state: 'waiting', cause, waitMs: waitAfter(attempts, more.waitMs) };
  }

  private report(err: unknown): void {
    if (!isOutage(err)) this.monitor.logger.error({ outlet: this.outlet.name, err }, 'A delivery could not be made');
  }
}
