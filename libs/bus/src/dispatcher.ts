import { setMaxListeners } from 'node:events';
import { messageOf } from '#engine';
import {
  bytesOf,
  type BusLogger,
  type BusMessage,
  type Delivery,
  type ListenerOptions,
  type ListenerState,
} from './bus';
import { HandlerWindow } from './handler-window';
import type { KafkaSettings } from './settings';
import { backoffMs, pause, settlesWithin } from './waiting';

const ATTEMPTS_AT_UNKNOWN_ERRORS = 5;

export type DispatchSettings = Pick<KafkaSettings, 'window' | 'stallSeconds' | 'drainSeconds'>;

/** One message, and what its transport does with it. */
export interface Job {
  readonly message: Omit<Delivery, 'stopping'>;
  /** Messages without a key are ordered within this. */
  readonly partition?: number;
  handle(delivery: Delivery): Promise<unknown>;
  setAside?(error: unknown): Promise<void>;
  /** True once another member has, or will have, the message. */
  isRevoked?(): boolean;
  /** Called only when the message has been handled or set aside. */
  finished?(): void;
}

/** What the transports share: handlers run in a bounded window, and a failure holds up no other key. */
export class Dispatcher {
  readonly window: HandlerWindow;
  private readonly stop = new AbortController();
  private readonly outages = new Map<Job, string>();

  constructor(
    private readonly options: ListenerOptions,
    private readonly settings: DispatchSettings,
    private readonly logger: BusLogger,
  ) {
    this.window = new HandlerWindow(settings.window);
    setMaxListeners(0, this.stop.signal);
  }

  get stopping(): AbortSignal {
    return this.stop.signal;
  }

  skips(message: BusMessage): boolean {
    return this.options.skips?.(message) ?? false;
  }

  dispatch(job: Job): void {
    const { topic, key } = job.message;
    const lane = this.options.ordered ? `${topic}/${job.partition}/${bytesOf(key).toString('latin1')}` : undefined;
    this.window.add(() => this.run(job).finally(() => this.outages.delete(job)), lane);
  }

  state(): ListenerState {
    const stalledSeconds = this.window.stalledMs / 1000;
    const stalled = `its window has been full for ${Math.round(stalledSeconds)} s, and nothing has finished`;
    return {
      stopped: stalledSeconds > this.settings.stallSeconds ? stalled : undefined,
      waiting: this.outages.values().next().value,
    };
  }

  /** Starts nothing more, and waits a limited time for what has started. */
  async drain(): Promise<void> {
    this.stop.abort();
    if (!(await settlesWithin(this.settings.drainSeconds * 1000, this.window.emptied()))) {
      this.logger.warn({ group: this.options.group }, 'Stopping with messages unfinished; they will be done again');
    }
  }

  private async run(job: Job): Promise<void> {
    const delivery = { ...job.message, stopping: this.stopping };
    let hopeless: { error: unknown } | undefined;
    let unknownErrors = 0;
    for (let failures = 1; !this.stopping.aborted && !job.isRevoked?.(); failures++) {
      try {
        await (hopeless ? job.setAside?.(hopeless.error) : job.handle(delivery));
        if (hopeless) this.options.onSetAside?.(job.message, hopeless.error);
        return job.finished?.();
      } catch (error) {
        // A message that cannot even be set aside must stay where it is.
        const kind = hopeless ? 'outage' : this.options.classify(error);
        if (kind === 'refused' || (kind === 'unknown' && ++unknownErrors >= ATTEMPTS_AT_UNKNOWN_ERRORS)) {
          hopeless = { error };
          continue;
        }
        if (kind === 'outage') this.noteOutage(job, messageOf(error));
        await pause(backoffMs(failures), this.stopping);
      }
    }
  }

  private noteOutage(job: Job, cause: string): void {
    if (this.outages.size === 0) this.logger.warn({ group: this.options.group, cause }, 'Waiting out an outage');
    this.outages.set(job, cause);
  }
}
