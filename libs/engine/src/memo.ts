import { LRUCache } from 'lru-cache';

/** Remembers the latest results of asynchronous work. Callers share work in flight, and a failure is forgotten. */
export class Memo<Value> {
  private readonly entries: LRUCache<string, Promise<Value>>;

  /** With `ttl`, a result is kept for that many milliseconds at most. */
  constructor(max: number, ttl = 0) {
    this.entries = new LRUCache({ max, ttl });
  }

  get(key: string, compute: () => Promise<Value>): Promise<Value> {
    const known = this.entries.get(key);
    if (known) return known;
    const work = compute();
    this.entries.set(key, work);
    work.catch(() => this.forget(key));
    return work;
  }

  forget(key: string): void {
    this.entries.delete(key);
  }
}
