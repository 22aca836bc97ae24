import { faultPoint, messageOf } from '#engine';
import type { Outbox, OutboxMessage } from '#event-log';
import type { BusLogger } from './bus';
import { backoffMs, pause, repeat, settlesWithin } from './waiting';

const ROWS_PER_PUBLISH = 500;
/** Past this, new rows are left to the table, from which `takeOverdue` brings them back. */
const MAX_ROWS_IN_MEMORY = 20_000;
const DELETE_EVERY_MS = 500;
const RECOVER_EVERY_MS = 1000;
const OVERDUE_MS = 10_000;
const FLUSH_LIMIT_MS = 10_000;

export interface RelayOptions {
  readonly outbox: Pick<Outbox, 'takeOverdue' | 'stillDue' | 'delete'>;
  publish(rows: readonly OutboxMessage[]): Promise<void>;
  /** Whether to publish what other processes have left behind, too. */
  readonly recovers: boolean;
  readonly logger: BusLogger;
}

/** Publishes outbox rows in the order given, and deletes each only after the bus has taken it. */
export class OutboxRelay {
  /** Why the last attempt to publish failed, until one succeeds. */
  problem?: string;

  private readonly unpublished: OutboxMessage[] = [];
  private readonly published = new Set<string>();
  private readonly abandoned = new AbortController();
  private publishing?: Promise<void>;
  private readonly stopLoops: (() => Promise<void>)[];

  constructor(private readonly options: RelayOptions) {
    // A database outage shows in the health checks, and both jobs catch up after it.
    const ignore = (): void => undefined;
    this.stopLoops = [repeat(DELETE_EVERY_MS, () => this.deletePublished(), ignore)];
    if (options.recovers) this.stopLoops.push(repeat(RECOVER_EVERY_MS, () => this.recover(), ignore));
  }

  add(rows: readonly OutboxMessage[]): void {
    if (rows.length === 0 || this.unpublished.length >= MAX_ROWS_IN_MEMORY) return;
    this.unpublished.push(...rows);
    this.publishing ??= this.publishAll();
  }

  /** What cannot be published in a short time stays in the table, for the next relay. */
  async stop(): Promise<void> {
    const flush = async (): Promise<void> => {
      await Promise.all(this.stopLoops.map((stop) => stop()));
      await this.publishing;
    };
    await settlesWithin(FLUSH_LIMIT_MS, flush());
    this.abandoned.abort();
    await settlesWithin(FLUSH_LIMIT_MS, this.deletePublished());
    if (this.unpublished.length > 0) {
      const fields = { rows: this.unpublished.length, cause: this.problem };
      this.options.logger.warn(
        fields,
        'Some events are recorded but not yet published; `consilium serve` will publish them',
      );
    }
  }

  private async publishAll(): Promise<void> {
    // Lets the rows of one commit, and of those beside it, share a request.
    await Promise.resolve();
    let failures = 0;
    let haveWaited = false;
    while (this.unpublished.length > 0 && !this.abandoned.signal.aborted) {
      const rows = this.unpublished.slice(0, ROWS_PER_PUBLISH);
      try {
        await faultPoint('publish.before');
        // Rows that have lain here through an outage may be those of a patient who has been erased since.
        await this.options.publish(haveWaited ? await this.options.outbox.stillDue(rows) : rows);
        await faultPoint('publish.after');
        this.unpublished.splice(0, rows.length);
        for (const { id, isUnstored } of rows) if (!isUnstored) this.published.add(id);
        this.problem = undefined;
        failures = 0;
      } catch (error) {
        haveWaited = true;
        this.problem = messageOf(error);
        if (failures === 0)
          this.options.logger.warn({ cause: this.problem }, 'Events cannot be published; trying again');
        await pause(backoffMs(++failures), this.abandoned.signal);
      }
    }
    this.publishing = undefined;
  }

  private async deletePublished(): Promise<void> {
    const ids = [...this.published];
    await this.options.outbox.delete(ids);
    for (const id of ids) this.published.delete(id);
  }

  private async recover(): Promise<void> {
    // A relay that is stuck or far behind leaves the rows to one that is not.
    if (this.problem !== undefined || this.unpublished.length > ROWS_PER_PUBLISH) return;
    const overdue = await this.options.outbox.takeOverdue(OVERDUE_MS, ROWS_PER_PUBLISH);
    const queued = new Set(this.unpublished.map(({ id }) => id));
    this.add(overdue.filter(({ id }) => !queued.has(id) && !this.published.has(id)));
  }
}
