import { LRUCache } from 'lru-cache';

const BURST_SECONDS = 2;
const REMEMBERED_CALLERS = 10_000;

/** A token bucket for each caller. */
export class RateLimiter {
  private readonly buckets = new LRUCache<string, { tokens: number; at: number }>({ max: REMEMBERED_CALLERS });
  private readonly capacity: number;

  constructor(private readonly perSecond: number) {
    this.capacity = Math.max(1, perSecond * BURST_SECONDS);
  }

  /** Takes one request from the allowance. Returns 0, or else the seconds until there is room. */
  take(caller: string, now = performance.now()): number {
    const bucket = this.buckets.get(caller) ?? { tokens: this.capacity, at: now };
    const tokens = Math.min(this.capacity, bucket.tokens + ((now - bucket.at) / 1000) * this.perSecond);
    const allowed = tokens >= 1;
    this.buckets.set(caller, { tokens: allowed ? tokens - 1 : tokens, at: now });
    return allowed ? 0 : (1 - tokens) / this.perSecond;
  }
}
