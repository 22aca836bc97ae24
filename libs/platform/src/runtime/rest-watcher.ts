import { setTimeout as sleep } from 'node:timers/promises';
import type { Deliberation } from '#engine';
import type { Host } from '../host';
import { retryThroughOutage, type OutagePolicy } from './outages';

interface Waiter {
  resolve(deliberation: Deliberation | undefined): void;
  reject(error: unknown): void;
}

/** A command runs its own stages, and so hears of nearly every end without asking. */
const POLL_MS = { command: 1000, service: 250 };
const POLLS_PER_SWEEP = 5;

/** Waits for deliberations to stop running, here or in another process. */
export class RestWatcher {
  private readonly waiters = new Map<string, Waiter[]>();
  private polling = false;

  constructor(private readonly host: OutagePolicy & Pick<Host, 'log'>) {}

  /** Gives the deliberation where this process brought it to rest, and undefined where it must be read from the log. */
  wait(id: string): Promise<Deliberation | undefined> {
    return new Promise((resolve, reject) => {
      this.waiters.set(id, [...(this.waiters.get(id) ?? []), { resolve, reject }]);
      if (!this.polling) void this.poll();
    });
  }

  announce(id: string, deliberation?: Deliberation): void {
    this.take(id).forEach((waiter) => waiter.resolve(deliberation));
  }

  fail(id: string, error: unknown): void {
    this.take(id).forEach((waiter) => waiter.reject(error));
  }

  private take(id: string): Waiter[] {
    const waiters = this.waiters.get(id) ?? [];
    this.waiters.delete(id);
    return waiters;
  }

  private async poll(): Promise<void> {
    this.polling = true;
    try {
      for (let round = 1; this.waiters.size > 0; round++) {
        await retryThroughOutage(this.host, () => this.look(round % POLLS_PER_SWEEP === 0));
        await sleep(POLL_MS[this.host.mode], undefined, { signal: this.host.closing });
      }
    } catch (error) {
      [...this.waiters.keys()].forEach((id) => this.fail(id, error));
    } finally {
      this.polling = false;
    }
  }

  private async look(sweep: boolean): Promise<void> {
    const log = await this.host.log();
    const ids = [...this.waiters.keys()];
    const positions = await log.directory.positions(ids);
    ids.filter((id) => positions.get(id)?.status !== 'running').forEach((id) => this.announce(id));
    // A command has no sweeper, so it looks after what it waits for.
    if (sweep && this.host.mode === 'command') await log.sweep({ ids });
  }
}
