interface Waiter {
  readonly openedAt: number;
  /** When it joined the queue, by `performance.now()`. */
  readonly since: number;
  admit(): void;
  refuse(reason: unknown): void;
}

/**
 * The calls in flight at one endpoint. A free slot goes to the oldest deliberation, so first results come first.
 * Unlike p-queue, it can fail the waiters whose deadline has passed, and leave the calls in flight alone.
 */
export class Slots {
  inUse = 0;
  private unrecorded = 0;
  private allowed: number;
  private waiters: Waiter[] = [];
  private pausedUntil = 0;
  private resumption?: NodeJS.Timeout;

  constructor(readonly most: number) {
    this.allowed = most;
  }

  get limit(): number {
    return Math.floor(this.allowed);
  }

  get waiting(): number {
    return this.waiters.length;
  }

  acquire(openedAt: number, since: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => this.refuseWhere((other) => other === waiter, signal.reason);
      const waiter: Waiter = {
        openedAt,
        since,
        admit: () => {
          signal.removeEventListener('abort', leave);
          resolve();
        },
        refuse: (reason) => {
          signal.removeEventListener('abort', leave);
          reject(reason);
        },
      };
      signal.addEventListener('abort', leave);
      this.waiters.splice(this.waiters.findLastIndex((other) => other.openedAt <= openedAt) + 1, 0, waiter);
      this.admit();
    });
  }

  release(): void {
    this.inUse--;
    this.admit();
  }

  /** A crash repeats the answers that are not yet in the log, so a slot may run only one call ahead of it. */
  countAnswerUntil(recorded: Promise<void>): void {
    this.unrecorded++;
    void recorded.then(() => {
      this.unrecorded--;
      this.admit();
    });
  }

  /** Halves the limit. It falls fast and rises slowly, as in TCP. */
  halveLimit(): void {
    this.allowed = Math.max(1, this.allowed / 2);
  }

  /** Adds one slot, or a quarter more, for each limit's worth of answers. */
  raiseLimit(): void {
    this.allowed = Math.min(this.most, this.allowed + Math.max(1 / this.limit, 1 / 4));
  }

  pause(milliseconds: number): void {
    this.pausedUntil = Math.max(this.pausedUntil, performance.now() + milliseconds);
  }

  refuseWhere(isRefused: (waiter: { readonly since: number }) => boolean, reason: unknown): void {
    const refused = new Set(this.waiters.filter(isRefused));
    this.waiters = this.waiters.filter((waiter) => !refused.has(waiter));
    for (const waiter of refused) waiter.refuse(reason);
    this.admit();
  }

  private admit(): void {
    clearTimeout(this.resumption);
    const pause = this.pausedUntil - performance.now();
    if (pause > 0) {
      if (this.waiters.length > 0) this.resumption = setTimeout(() => this.admit(), Math.ceil(pause));
      return;
    }
    while (this.inUse < this.limit && this.inUse + this.unrecorded < 2 * this.most && this.waiters.length > 0) {
      this.inUse++;
      this.waiters.shift()?.admit();
    }
  }
}
