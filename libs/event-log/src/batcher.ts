import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage } from './outage';

export interface BatchRules<Item, Answer> {
  /** Answers in the items' order. */
  run(items: readonly Item[]): Promise<readonly Answer[]>;
  /** Items with the same key never share a batch. */
  keyOf?(item: Item): string;
  sizeOf?(item: Item): number;
}

interface Waiting<Item, Answer> {
  readonly item: Item;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

const MAX_ITEMS = 256;
const MAX_SIZE = 4_000_000;
const MOST_GATHERING_MS = 100;

/** Group commit: calls that arrive while a statement runs share the next one. A lone call waits for no timer. */
export class Batcher<Item, Answer> {
  private queue: Waiting<Item, Answer>[] = [];
  private running = false;
  private lastSize = 0;

  constructor(private readonly rules: BatchRules<Item, Answer>) {}

  add(item: Item): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.queue.push({ item, resolve, reject });
      if (!this.running) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.running = true;
    while (this.queue.length > 0) {
      await new Promise(setImmediate);
      if (this.queue.length > 1 || this.lastSize > 1) await this.gather();
      const batch = this.takeBatch();
      this.lastSize = batch.length;
      await this.run(batch);
    }
    this.running = false;
  }

  /** A statement costs more than its rows. While the process has other work, waiting for more of them loses nothing. */
  private async gather(): Promise<void> {
    const until = performance.now() + MOST_GATHERING_MS;
    const { idle } = performance.eventLoopUtilization();
    do await sleep(1);
    while (performance.eventLoopUtilization().idle === idle && performance.now() < until);
  }

  private takeBatch(): Waiting<Item, Answer>[] {
    const batch: Waiting<Item, Answer>[] = [];
    const keys = new Set<string>();
    let size = 0;
    this.queue = this.queue.filter((waiting) => {
      if (batch.length >= MAX_ITEMS || size >= MAX_SIZE) return true;
      const key = this.rules.keyOf?.(waiting.item);
      if (key !== undefined && keys.has(key)) return true;
      if (key !== undefined) keys.add(key);
      size += this.rules.sizeOf?.(waiting.item) ?? 0;
      batch.push(waiting);
      return false;
    });
    return batch;
  }

  private async run(batch: readonly Waiting<Item, Answer>[]): Promise<void> {
    try {
      const answers = await this.rules.run(batch.map(({ item }) => item));
      batch.forEach((waiting, index) => waiting.resolve(answers[index] as Answer));
    } catch (error) {
      // One bad item must not fail its neighbours.
      if (batch.length > 1 && !isOutage(error)) for (const waiting of batch) await this.run([waiting]);
      else batch.forEach((waiting) => waiting.reject(error));
    }
  }
}
