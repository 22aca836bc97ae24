import { setTimeout as sleep } from 'node:timers/promises';
import type { Deployment } from '#test/stack-deployment';
import { withAdmin } from '#test/stack-kafka';

/** A run is given up when nothing has been recorded for this long. The sweeper's longest wait is shorter. */
const STANDSTILL_MS = 720_000;
const LOOK_EVERY_MS = 250;

interface Counts {
  readonly events: number;
  readonly running: number;
  /** Whole cases that have a current result. */
  readonly answered: number;
  /** Messages and deliveries that have yet to go out. */
  readonly owed: number;
}

/** Watches the log, and the work that the run has started in the background. */
export class Progress {
  private pending = 0;
  private failure?: unknown;

  constructor(private readonly deployment: Deployment) {}

  readonly track = (work: Promise<unknown>): void => {
    this.pending++;
    void work.catch((error: unknown) => (this.failure ??= error)).finally(() => this.pending--);
  };

  get isIdle(): boolean {
    return this.pending === 0;
  }

  /** Waits for as long as events keep coming. Throws at a standstill, and once any tracked work has failed. */
  async until(what: string, holds: (counts: Counts) => boolean | Promise<boolean>): Promise<Counts> {
    for (let seen = 0, movedAt = Date.now(); Date.now() - movedAt < STANDSTILL_MS;) {
      if (this.failure) throw this.failure;
      const askedAt = Date.now();
      const counts = await this.count();
      if (await holds(counts)) return counts;
      if (counts.events > seen) [seen, movedAt] = [counts.events, Date.now()];
      // On a large log or a busy machine, looking must not take the time that the work needs.
      await sleep(LOOK_EVERY_MS + 2 * (Date.now() - askedAt));
    }
    throw new Error(`Nothing moves. Gave up waiting for ${what}: ${JSON.stringify(await this.count())}`);
  }

  /** Every message has been read, repeats too, and all that follows from them has been done and sent. */
  async settle(): Promise<void> {
    await this.until('the senders', () => this.isIdle);
    await this.until('intake', () => this.hasReadInputs().catch(() => false));
    await this.until('the last work', ({ running, owed }) => running + owed === 0);
  }

  private async count(): Promise<Counts> {
    const [counts] = await this.deployment.sql(`
      SELECT coalesce(sum(sequence), 0)::int AS events, count(*) FILTER (WHERE status = 'running')::int AS running,
        (SELECT count(*)::int FROM current_results JOIN subjects USING (stream_id) WHERE case_id LIKE 'case-%') AS answered,
        ((SELECT count(*) FROM outbox) + (SELECT count(*) FROM deliveries WHERE state = 'waiting'))::int AS owed
      FROM streams`);
    return counts;
  }

  private hasReadInputs(): Promise<boolean> {
    const { name } = this.deployment;
    return withAdmin(async (admin) => {
      for (const input of ['cases', 'observations']) {
        const topic = `${name}.${input}`;
        const [read] = await admin.fetchOffsets({ groupId: `${name}.intake-${input}`, topics: [topic] });
        const readTo = new Map(read!.partitions.map(({ partition, offset }) => [partition, offset]));
        const ends = await admin.fetchTopicOffsets(topic);
        if (ends.some(({ partition, high }) => high !== '0' && high !== readTo.get(partition))) return false;
      }
      return true;
    });
  }
}
