import { setMaxListeners } from 'node:events';
import { messageOf, UsageError } from '#engine';
import { describeDatabase, EventLog, isOutage } from '#event-log';
import { retryThroughOutage, type Mode } from './runtime/outages';
import type { Settings } from './settings/schema';
import { Signals } from './signals';
import type { WorkflowDefinition } from './workflows/definition';
import type { WorkflowRegistry } from './workflows/registry';

/** Something that a host opens once, on first use, and closes with itself. */
export interface Resource<Value> {
  open(host: Host): Value | Promise<Value>;
  close?(value: Value): unknown;
}

export function defineResource<Value>(resource: Resource<Value>): Resource<Value> {
  return resource;
}

/** Unlike psql, the driver checks the server's certificate under `sslmode=require` too. */
const TLS_FIXES: readonly [RegExp, string][] = [
  [/altnames/, ". Use a host name from the server's certificate."],
  [/certificate/, ". Add sslrootcert=FILE to the address, with the PEM file of the server's authority."],
  [/no encryption|SSL (off|connection is required)/, '. Add sslmode=verify-full to the address.'],
];

const eventLog = defineResource({
  async open(host: Host): Promise<EventLog> {
    const { settings, mode } = host;
    const warn = (message: string): void => void host.signals.emit('warning', message);
    const connect = async (): Promise<EventLog> => {
      const log = await EventLog.open({ ...settings, warn });
      await log.rewriteFiles().catch((error: unknown) => {
        warn(`erased records are still in the files, which cannot be rewritten: ${messageOf(error)}`);
      });
      return log;
    };
    try {
      return await (mode === 'service' || !settings.databaseUrl ? retryThroughOutage(host, connect) : connect());
    } catch (error) {
      if (error instanceof UsageError || !settings.databaseUrl) throw error;
      const verb = isOutage(error) ? 'reach' : 'use';
      const fix = TLS_FIXES.find(([cause]) => cause.test(messageOf(error)))?.[1] ?? '';
      throw new UsageError(
        `cannot ${verb} PostgreSQL at ${describeDatabase(settings.databaseUrl)}: ${messageOf(error)}${fix}`,
      );
    }
  },
  close: (log) => log.close(),
});

/** What a process lends to the code that it runs: its settings, and resources that open on first use. */
export class Host<Entry extends WorkflowDefinition = WorkflowDefinition> {
  readonly signals = new Signals().setMaxListeners(0);
  /** Aborted by `close`. */
  readonly closing: AbortSignal;

  private readonly closer = new AbortController();
  private readonly resources = new Map<Resource<unknown>, Promise<unknown>>();
  private readonly opened: (() => unknown)[] = [];

  constructor(
    readonly workflows: WorkflowRegistry<Entry>,
    readonly settings: Settings,
    readonly mode: Mode,
  ) {
    this.closing = this.closer.signal;
    setMaxListeners(0, this.closing);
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

  /** A workflow's options under these settings. */
  options<Options = unknown>(workflow: string): Options {
    this.workflows.get(workflow);
    return this.settings.workflows[workflow] as Options;
  }

  /** Lends a host on the same log, under other settings. */
  async withSettings<Value>(settings: Settings, action: (host: Host) => Promise<Value>): Promise<Value> {
    const other = new Host(this.workflows, settings, 'command');
    other.resources.set(eventLog, this.log());
    try {
      return await action(other);
    } finally {
      await other.close();
    }
  }

  /** Closes resources in the reverse of the order in which they opened, so each outlives those that use it. */
  async close(): Promise<void> {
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
