import { messageOf } from '#engine';
import type { EventLog } from '#event-log';
import { finishErasures } from './audit/archive-erasure';
import { Audit } from './audit/audit';
import { sealer } from './audit/sealer';
import { Deliberations } from './deliberations';
import { defineResource, Host } from './host';
import { tracing } from './monitoring/tracing';
import type { Mode } from './runtime/outages';
import { Pinning } from './runtime/pinning';
import { Ports } from './runtime/ports';
import { RestWatcher } from './runtime/rest-watcher';
import { StageRunner } from './runtime/stage-runner';
import { Streams } from './runtime/streams';
import type { Settings } from './settings/schema';
import type { WorkflowRegistration } from './workflows/registration';
import type { WorkflowRegistry } from './workflows/registry';

/** What the platform is handed to run. */
export interface Product {
  readonly workflows: WorkflowRegistry<WorkflowRegistration>;
  /** The built file that calls `provePages` with the same workflows. Without it, verification uses one core. */
  readonly verifyWorker?: string;
}

/** Puts the use cases together on one host. Only entrances see all of it: each use case takes the parts that it needs. */
export class Platform extends Host<WorkflowRegistration> {
  readonly verifyWorker?: string;
  readonly ports: Ports = new Ports(this);
  readonly audit: Audit = new Audit(this);
  private readonly rest = new RestWatcher(this);
  readonly deliberations: Deliberations = new Deliberations(this, new Pinning(this), this.rest);
  private readonly drainer = new AbortController();
  private readonly runner = new StageRunner(this, this.drainer.signal);
  private readonly foldedStreams = defineResource({
    open: async (): Promise<Streams> => {
      await this.use(sealer);
      await this.use(tracing);
      return new Streams(await this.log(), this, (deliberation) => this.rest.announce(deliberation.id, deliberation));
    },
  });

  private readonly recoveredLog = defineResource({
    open: async (): Promise<EventLog> => {
      const log = await super.log();
      const warn = (cause: string): void => void this.signals.emit('warning', `an erasure is not finished: ${cause}`);
      await finishErasures({ settings: this.settings, log: () => super.log() }).then(
        (left) => left.forEach(({ file, reason }) => warn(`the archive ${file} is not reached, because ${reason}`)),
        (error: unknown) => warn(messageOf(error)),
      );
      return log;
    },
  });

  /** Cheap: the log and everything else open on first use. */
  constructor({ workflows, verifyWorker }: Product, settings: Settings, mode: Mode = 'command') {
    super(workflows, settings, mode);
    this.verifyWorker = verifyWorker;
  }

  /** Opening it finishes any erasure that was cut short before it had reached its archives. */
  override log(): Promise<EventLog> {
    return this.use(this.recoveredLog);
  }

  streams(): Promise<Streams> {
    return this.use(this.foldedStreams);
  }

  /** Claims a stage of a deliberation, and runs its due steps until none is left, with the pure ones of `neighbours`. */
  async work(id: string, stage: string, neighbours?: readonly string[]): Promise<void> {
    try {
      await this.runner.work(id, stage, neighbours);
    } catch (error) {
      this.rest.fail(id, error);
      throw error;
    }
  }

  /** Starts no further effect. Those in flight are still recorded, and what is left goes to another replica. */
  drain(): void {
    this.drainer.abort();
  }

  override close(): Promise<void> {
    this.drain();
    return super.close();
  }
}
