import type { Pinned, Port } from '#engine';
import type { Deliberations } from '../deliberations';
import type { Host } from '../host';
import type { Settings } from '../settings/schema';
import type { WorkflowDefinition } from './definition';

/** A workflow as the platform runs it: its definition, and all that needs I/O. */
export interface WorkflowRegistration<State = unknown, Options = unknown, Input = unknown> extends WorkflowDefinition<
  State,
  Options,
  Input
> {
  /** What performs its requests. Workflows that need the same port list the same object. */
  readonly ports?: readonly PortDeclaration[];
  readonly topics?: readonly InputTopic[];
  /** Its links to other systems. Their settings are among its `sections`. */
  readonly connections?: readonly ConnectionDeclaration[];
  /** What `check` tests besides its ports and connections. */
  readonly checks?: readonly { readonly name: string; load(): Promise<Pick<ConnectionModule, 'check'>> }[];

  /**
   * What new deliberations depend on, as plain JSON. It must hold the options as `settings`. Whatever it takes from
   * the host or from files goes through `keep`, or a fork would take today's. A fork also gives its version.
   */
  pin(options: Options, host: Host, keep?: Keep, version?: number): Promise<Pinned>;
  /** Where other patients' streams or a fitted model hold something of these streams of its own, for an erasure to name. */
  copiesOf?(host: Pick<DeliberatingHost, 'deliberations'>, ids: readonly string[]): Promise<string[]>;
  /**
   * Reads whole cases from a topic's message or an HTTP body, and records what else it says of them. Throws
   * `InputError` where it cannot.
   */
  readMessage?(body: Uint8Array, host: DeliberatingHost, intake?: Intake<Input>): Promise<Input[]>;
  /** Takes up what an earlier release left. A service that runs its stages calls it once, beside its other work. */
  resume?(host: DeliberatingHost, stopping: AbortSignal): Promise<void>;
  /** Reads files that were sent together, as the command line reads them. One's fault does not stop the others. */
  readUpload?(
    files: readonly UploadedFile[],
    host: DeliberatingHost,
    intake?: Intake<Input>,
  ): Promise<ReadUpload<Input>>;
}

export interface Intake<Input> {
  readonly sentAt?: Date;
  /** Sees the cases before anything is recorded of them, and throws where the sender may not send them. */
  vet?(inputs: readonly Input[]): Promise<void>;
}

/** A name with a slash is that of a file in a folder. */
export interface UploadedFile {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** A `place` begins with a file's name. */
export interface ReadUpload<Input> {
  readonly cases: readonly { readonly input: Input; readonly place: string; readonly warnings: readonly string[] }[];
  readonly refusals: readonly { readonly caseId?: string; readonly place: string; readonly cause: string }[];
  /** What belongs to no case, such as a file that was skipped. */
  readonly notices: readonly string[];
}

/** A host on which deliberations can be opened and read too. */
export type DeliberatingHost = Host & { readonly deliberations: Deliberations };

export interface PortDeclaration {
  /** As `check` names it. */
  readonly name: string;
  /** The kinds of request that it performs, each up to its first dot. */
  readonly kinds: readonly string[];
  /** Those that give the same result each time, so that `verify --deep` performs them again. */
  readonly repeatable?: readonly string[];
  /** Called when a step first needs the port, so that no command loads what it does not use. */
  load(): Promise<PortModule>;
}

export interface PortModule {
  port(host: DeliberatingHost): Port | Promise<Port>;
  check?(host: Host): Promise<CheckResult[]>;
  /** Copies what it keeps in the data folder into the database, and says what that was. */
  shareDataFolder?(host: Host): Promise<string[]>;
}

/** A link to another system, which is off until it is set. `serve` then runs it as a service, and `check` tests it. */
export interface ConnectionDeclaration {
  /** As `serve` and `check` name it. */
  readonly name: string;
  /** The variable that turns it on, for whoever asks for it while it is off. */
  readonly turnedOnBy: string;
  isSet(settings: Settings): boolean;
  /** Called only where it is set. */
  load(): Promise<ConnectionModule>;
}

export interface ConnectionModule {
  /** Throws `UsageError` for a faulty set-up, but starts although the other system is down. */
  start(host: DeliberatingHost): Promise<RunningConnection>;
  check(host: Host): Promise<CheckResult[]>;
}

export interface RunningConnection {
  /** Where it listens, if it does. */
  readonly address?: string;
  /** What keeps this process from being ready. The other system's outage is not that: it belongs in a metric. */
  problems?(): readonly string[];
  /** Finishes the work in hand. The log and the stages are still there. */
  stop(): Promise<void>;
}

export interface CheckResult {
  readonly name: string;
  readonly ok: boolean;
  readonly detail: string;
  readonly fix?: string;
}

/** What the bus says of a message. */
export interface Envelope {
  readonly sentAt?: Date;
  header(name: string): string | undefined;
}

export interface InputTopic {
  readonly name: string;
  /** Returns once the message is committed. Throws `InputError` for one that can never be accepted. */
  accept(host: DeliberatingHost, body: Uint8Array, message: Envelope): Promise<unknown>;
  /** Told of a message that is refused before `accept`, such as one whose framing cannot be read. */
  onUnreadable?(host: DeliberatingHost, message: Envelope): Promise<void>;
}

/**
 * Gives one pin: in a fork the parent's, and otherwise a new one. `basisOf` picks out of the options whatever decides
 * the pin, and a fork that changes that gets a new one too.
 */
export type Keep = <Value, Options>(
  name: string,
  pinAnew: () => Value | Promise<Value>,
  basisOf?: (options: Options) => unknown,
) => Promise<Value>;

export async function keepNothing<Value>(_name: string, pinAnew: () => Value | Promise<Value>): Promise<Value> {
  return pinAnew();
}
