import { setMaxListeners } from 'node:events';
import { messageOf, UsageError, type Port } from '#engine';
import { describeDatabase, EventLog, isOutage } from '#event-log';
import { Audit } from './audit/audit';
import { sealer } from './audit/sealer';
import { Deliberations } from './deliberations';
import { defineResource, type Resource } from './resource';
import { patiently } from './runtime/patience';
import { Settling } from './runtime/settling';
import { StageRunner } from './runtime/stage-runner';
import { Streams } from './runtime/streams';
import type { Settings } from './settings/schema';
import { Signals } from './signals';
import { workflows } from './workflows/registry';

/** A command gives up on an outage soon, and does only its own work. A service waits, and does anyone's. */
export type Mode = 'command' | 'service';

const eventLog = defineResource({
  async open(platform: Platform): Promise<EventLog> {
    const { settings, mode } = platform;
    const connect = (): Promise<EventLog> => EventLog.open(settings);
    try {
      return await (mode === 'service' || !settings.databaseUrl ? patiently(platform, connect) : connect());
    } catch (error) {
      if (error instanceof UsageError || !settings.databaseUrl) throw error;
      const verb = isOutage(error) ? 'reach' : 'use';
      throw new UsageError(
        `cannot ${verb} PostgreSQL at ${describeDatabase(settings.databaseUrl)}: ${messageOf(error)}`,
      );
    }
  },
  close: (log) => log.close(),
});

/** One process's view of Consilium: its settings, the log, the ports, and every use case. */
export class Platform {
  readonly workflows = workflows;
  readonly signals = new Signals().setMaxListeners(0);
  readonly deliberations: Deliberations;
  readonly audit = new Audit(this);
  /** By kind of request, in place of the shipped ports. Tests and benchmarks fill it. */
  readonly providedPorts = new Map<string, Port>();
  /** Aborted by `close`. */
  readonly closing: AbortSignal;

  private readonly closer = new AbortController();
  private readonly drainer = new AbortController();
  private readonly resources = new Map<Resource<unknown>, Promise<unknown>>();
  private readonly opened: (() => unknown)[] = [];
  private readonly settling = new Settling(this);
  private readonly runner: StageRunner;
  private readonly foldedStreams = defineResource({
    open: async (): Promise<Streams> => {
      await this.use(sealer);
      return new Streams(await this.log(), this.signals, (deliberation) =>
        this.settling.settle(deliberation.id, deliberation),
      );
    },
  });

  private constructor(
    readonly settings: Settings,
    readonly mode: Mode,
  ) {
    this.closing = this.closer.signal;
    setMaxListeners(0, this.closing);
    this.runner = new StageRunner(this, this.drainer.signal);
    this.deliberations = new Deliberations(this, this.settling);
  }

  /** Cheap: the log and everything else open on first use. */
  static open(settings: Settings, mode: Mode = 'command'): Promise<Platform> {
    return Promise.resolve(new Platform(settings, mode));
  }

  use<Value>(resource: Resource<Value>): Promise<Value> {
    let value = this.resources.get(resource);
    if (!value) {
      value = this.openResource(resource);
      this.resources.set(resource, value);
      // What failed to open may open later, once its server is up.
      value.catch(() => this.resources.delete(resource));
    }
    return value as Promise<Value>;
  }

  log(): Promise<EventLog> {
    return this.use(eventLog);
  }

  streams(): Promise<Streams> {
    return this.use(this.foldedStreams);
  }

  /** A workflow's options under these settings. */
  options<Options = unknown>(workflow: string): Options {
    workflows.get(workflow);
    return this.settings.workflows[workflow] as Options;
  }

  /** Lends a platform like this one, under other settings. */
  async withSettings<Value>(settings: Settings, action: (platform: Platform) => Promise<Value>): Promise<Value> {
    const other = new Platform(settings, 'command');
    other.resources.set(eventLog, this.log());
    try {
      return await action(other);
    } finally {
      await other.close();
    }
  }

  /** Claims a stage of a deliberation, and runs its due steps until none is left. */
  async work(id: string, stage: string): Promise<void> {
    try {
      await this.runner.work(id, stage);
    } catch (error) {
      this.settling.fail(id, error);
      throw error;
    }
  }

  /** Starts no further effect. Those in flight are still recorded, and what is left goes to another replica. */
  drain(): void {
    this.drainer.abort();
  }

  /** Closes resources in the reverse of the order in which they opened, so each outlives those that use it. */
  async close(): Promise<void> {
    this.drain();
    this.closer.abort();
    await Promise.allSettled(this.resources.values());
    for (let close = this.opened.pop(); close; close = this.opened.pop()) {
      try {
        await close();
      } catch (error) {
        this.signals.emit('warning', `while closing: ${messageOf(error)}`);
      }
    }
  }

  private async openResource<Value>(resource: Resource<Value>): Promise<Value> {
    this.closing.throwIfAborted();
    const value = await resource.open(this);
    this.opened.push(() => resource.close?.(value));
    return value;
  }
}
