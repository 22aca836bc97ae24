import type { ZodType } from 'zod';
import type { NewEvent, Workflow } from '#engine';
import type { EventLog, PatientNames } from '#event-log';
import type { Telemetry } from '#telemetry';
import type { Report } from '../report/report';
import type { Settings, SettingsSection } from '../settings/schema';
import type { Committed } from '../signals';
import type { DeliberationView } from '../views';

export interface HasLog {
  log(): Promise<EventLog>;
}

/** What the platform knows of a workflow without any I/O. `WorkflowRegistration` adds the rest. */
export interface WorkflowDefinition<State = unknown, Options = unknown, Input = unknown> {
  /** Oldest first. New deliberations use the last. */
  readonly versions: readonly Workflow<State, NewEvent, Input>[];
  /** The workflow's own settings, which are pinned: a strict object in which every key has a default. */
  readonly optionsSchema: ZodType<Options>;
  /** Further settings that it reads and does not pin, such as a server's address. */
  readonly sections?: readonly SettingsSection[];
  /** Named sets of options. The key `$settings` holds overrides of the platform's settings. */
  readonly presets?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  /** The roles that its models play, each of which `llm.roles` may then name. */
  readonly roles?: readonly string[];
  /** The topics on which it takes messages other than whole cases. */
  readonly topics?: readonly { readonly name: string }[];
  /** The event types that have a Kafka topic of their own. The others share one, so a workflow need not cost a topic. */
  readonly eventTopics?: readonly string[];
  /** False keeps its streams out of lists unless the workflow is asked for by name. */
  readonly listed?: boolean;
  /** True where its streams are notes on cases. A case's id then never stands for one, and no metric counts them. */
  readonly annotates?: boolean;
  /** True where a stream gathers what arrives, so that `completed` only says that nothing is due for now. */
  readonly ongoing?: boolean;
  /** Whether an ongoing stream is over. Until it is, neither it nor anything of its case is archived. */
  hasEnded?(state: State): boolean;
  /** Present where it can be forked. */
  readonly forks?: ForkRules<Input>;
  /** Present where a case has one current result, which that of a later input supersedes. */
  readonly current?: CurrentRules<Input>;
  /** Present where it can come upon news that the outlets must send at once, ahead of any result. */
  readonly alarms?: AlarmRules<State>;

  /** Adds its own metrics to a service's, and may return what counts each commit of its cases. */
  metrics?(
    telemetry: Telemetry,
    host: HasLog & { readonly settings: Settings },
  ): Promise<((commit: Committed) => void) | undefined>;
  /** The input without what may differ between two sendings of the same case. Default: all of it. */
  identifyingInput?(input: Input): unknown;
  /** The ward that its summary will name. Without it, a person who is limited to wards cannot submit a case. */
  wardOf?(input: Input): string | undefined;
  /** For `diff`: two items of a list, in inputs or in results, with the same key are the same thing, perhaps changed. */
  readonly pairingKey?: (item: unknown) => string | undefined;
  /**
   * Whom it is about, with every identifier that is known so far. It is asked at each append, and erasure, holds and
   * the access log go by the answer. What it leaves out is taken from the opening's subject.
   */
  patient?(state: State): PatientNames;
  /** The workflow's part of the public result, in whatever state the deliberation is. */
  result(deliberation: DeliberationView<State>): Readonly<Record<string, unknown>>;
  report(deliberation: DeliberationView<State>): Report;
}

export interface CurrentRules<Input = unknown> {
  /** The compacted topic that holds each case's current result. */
  readonly topic: string;
  /** Whether the input asks about the past, so that its result displaces none about the present. */
  isLookBack?(input: Input): boolean;
}

export interface AlarmRules<State = unknown> {
  /** The workflow that has the case's current result. */
  readonly about: string;
  areRaised(before: State, after: State): boolean;
}

export interface ForkRules<Input = unknown> {
  /** The pins that each top-level setting decides. A fork that changes the setting takes those pins anew. */
  readonly pinsBySetting?: Readonly<Record<string, readonly string[]>>;
  /** Applies `--set KEY=VALUE` to the input, or returns undefined where KEY is not about the input. */
  alterInput?(input: Input, key: string, value: string): Input | undefined;
}
