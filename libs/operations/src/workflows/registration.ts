import type { ZodType } from 'zod';
import type { NewEvent, Pinned, Workflow } from '#engine';
import type { Platform } from '../platform';
import type { DeliberationView } from '../views';

/** What every result has. A workflow adds its own fields. */
export interface Result {
  readonly caseId: string;
  readonly deliberationId?: string;
  readonly status: 'running' | 'waiting' | 'completed' | 'failed' | 'erased' | 'rejected';
  readonly error?: string;
  readonly [field: string]: unknown;
}

export interface ReportStyle {
  readonly color: boolean;
  readonly width: number;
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

/** Everything that the platform needs of a workflow beyond its pure rules. */
export interface WorkflowRegistration<State = unknown, Options = unknown, Input = unknown> {
  /** Oldest first. New deliberations use the last. */
  readonly versions: readonly Workflow<State, NewEvent, Input>[];
  /** The workflow's own settings: a strict object in which every key has a default. */
  readonly optionsSchema: ZodType<Options>;
  /** Named sets of options. The key `$settings` holds overrides of the platform's settings. */
  readonly presets?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  /** The roles that its models play, each of which `llm.roles` may then name. */
  readonly roles?: readonly string[];
  /** False keeps its streams out of lists unless the workflow is asked for by name. */
  readonly listed?: boolean;
  /** True where a stream gathers what arrives, so that `completed` only says that nothing is due for now. */
  readonly ongoing?: boolean;

  /**
   * What new deliberations depend on, as plain JSON. It must hold the options as `settings`. Whatever it takes from
   * the platform or from files goes through `keep`, or a fork would take today's.
   */
  pin(options: Options, platform: Platform, keep?: Keep): Promise<Pinned>;
  /** Reads one message from a topic or an HTTP body. Throws `InputError` where it cannot. */
  readMessage?(body: Uint8Array, platform: Platform): Promise<Input[]>;
  /** The input without what may differ between two sendings of the same case. Default: all of it. */
  essenceOf?(input: Input): unknown;
  /** Applies a fork's `--set KEY=VALUE` to the input, or returns undefined where KEY is not about the input. */
  alterInput?(input: Input, key: string, value: string): Input | undefined;
  /** The workflow's part of the public result, in whatever state the deliberation is. */
  result(deliberation: DeliberationView<State>): Readonly<Record<string, unknown>>;
  /** The report for a terminal. Text from outside goes through `printable`. */
  report(deliberation: DeliberationView<State>, style: ReportStyle): string;
}
