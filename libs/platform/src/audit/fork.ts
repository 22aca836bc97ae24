import {
  digestOf,
  InputError,
  isRecord,
  Memo,
  mergeTrees,
  UsageError,
  type Opening,
  type Pinned,
  type Pins,
} from '#engine';
import { llmSettingsSchema, type LlmSettings, type ModelsPin } from '#llm/pure';
import type { Deliberations, Submitted } from '../deliberations';
import type { Host } from '../host';
import type { HasStreams } from '../runtime/streams';
import type { Layer } from '../settings/layer';
import { assignmentLayer, overlaySettings, parseAssignment, presetLayers } from '../settings/load';
import type { DeliberationView } from '../views';
import { keepNothing, type Keep, type WorkflowRegistration } from '../workflows/registration';

export type ForkNeeds = HasStreams &
  Pick<Host<WorkflowRegistration>, 'log' | 'settings' | 'workflows' | 'withSettings'> & {
    readonly deliberations: Deliberations;
  };

export interface ForkRequest {
  /** Each `KEY=VALUE`: an observation, one of the workflow's options, or a choice of model. */
  readonly set?: readonly string[];
  readonly preset?: string;
  /** Takes the bundle of this process's settings. */
  readonly currentBundle?: boolean;
  /** Takes today's workflow version, prompts, models, bundle and corpus. */
  readonly current?: boolean;
  /** Texts in place of the prompts of these names. */
  readonly prompts?: Readonly<Record<string, string>>;
  /** Only a command line may set addresses, credentials and paths. */
  readonly trusted?: boolean;
}

const MODEL_CHOICES = new Set([
  'provider',
  'model',
  'temperature',
  'topP',
  'seed',
  'maxOutputTokens',
  'contextTokens',
  'maxAttempts',
  'roles',
]);

/** One change, for any number of deliberations. Whatever it leaves alone stays as each pinned it, not as it is today. */
export class Forks {
  private readonly pins = new Memo<Pins>(100);

  constructor(
    private readonly host: ForkNeeds,
    private readonly request: ForkRequest,
  ) {}

  /** How the parent's what-if copy would open. */
  async openingOf(parent: DeliberationView): Promise<Opening> {
    const { host, request } = this;
    const { workflow, subject } = parent.opening;
    const { forks } = host.workflows.get(workflow);
    if (!forks) throw new InputError(`a ${workflow} stream cannot be forked: fork one of its deliberations`);

    let { input } = parent.opening;
    const { defaults, options } = presetLayers(host.workflows, request.preset, workflow);
    const layers = [...defaults, ...options];
    const origin = request.trusted ? '--set' : 'The change';
    for (const assignment of (request.set ?? []).map((text) => parseAssignment(text, origin))) {
      const altered = forks.alterInput?.(input, assignment.key, assignment.value);
      if (altered !== undefined) input = altered;
      else
        layers.push(requireAllowed(assignmentLayer(host.workflows, assignment, workflow, origin), workflow, request));
    }

    const version = request.current ? host.workflows.current(workflow).version : parent.opening.version;
    const pins = await this.pins.get(digestOf([workflow, version, parent.opening.pins]), async () =>
      (await host.log()).artifacts.store(await repin(host, parent, layers, request, version)),
    );
    return { workflow, version, pins, subject, input, forkOf: parent.id };
  }

  /** The fork that has this opening, if one was opened before. */
  async find(opening: Opening): Promise<string | undefined> {
    return (await this.host.log()).directory.withIdentity(digestOf(opening));
  }

  /** A fork that exists already is retried or woken. */
  async open(opening: Opening): Promise<Submitted> {
    const { deliberations } = this.host;
    const { id, status } = await (
      await this.host.streams()
    ).open(opening, digestOf(opening), { source: opening.forkOf });
    if (status && status !== 'completed' && !(await deliberations.retry(id))) await deliberations.wake(id);
    return { id, created: status === undefined };
  }
}

export async function fork(host: ForkNeeds, parentId: string, request: ForkRequest): Promise<Submitted> {
  const forks = new Forks(host, request);
  return forks.open(await forks.openingOf(await host.deliberations.view(parentId)));
}

async function repin(
  host: ForkNeeds,
  { opening: { workflow }, pinned: parent }: DeliberationView,
  layers: readonly Layer[],
  request: ForkRequest,
  version: number,
): Promise<Pinned> {
  if (layers.length === 0 && !request.current && !request.currentBundle && !request.prompts) return parent;
  const changes = mergeTrees(layers.map(({ tree }) => tree));
  const { llm, workflows } = host.settings;
  const inherited = {
    ...host.settings,
    llm: request.current ? llm : inheritedModels(llm, parent.models as ModelsPin | undefined, changes, workflow),
    workflows: { ...workflows, [workflow]: parent.settings },
  };
  const sections = [...Object.keys(changes), ...(request.currentBundle ? ['bundle'] : [])];
  const registration = host.workflows.get(workflow);
  const replaced = sections.flatMap((section) => registration.forks?.pinsBySetting?.[section] ?? []);

  const pinned = await host.withSettings(overlaySettings(host.workflows, inherited, layers), (other) => {
    const options = other.options(workflow);
    const keep = request.current ? keepNothing : keeping(parent, replaced, options);
    return registration.pin(options, other, withPrompts(keep, request), version);
  });
  if (!request.current && replaced.includes('models') && pinned.models === undefined) {
    throw new UsageError('a fork with another model needs its endpoint: set CONSILIUM_LLM_URL');
  }
  return pinned;
}

function keeping(parent: Pinned, replaced: readonly string[], options: unknown): Keep {
  return async <Value, Options>(
    name: string,
    pinAnew: () => Value | Promise<Value>,
    basisOf?: (options: Options) => unknown,
  ) => {
    const [before, after] = [parent.settings, options].map((each) => digestOf(basisOf?.(each as Options)));
    return before === after && !replaced.includes(name) ? (parent[name] as Value) : pinAnew();
  };
}

function withPrompts(keep: Keep, { prompts }: ForkRequest): Keep {
  return async (name, pinAnew, basisOf) => {
    const kept = await keep(name, pinAnew, basisOf);
    return name === 'prompts' && prompts ? { ...kept, ...prompts } : kept;
  };
}

/** Today's endpoints, with the parent's choice for each role wherever the fork changes nothing. */
function inheritedModels(
  today: LlmSettings,
  parent: ModelsPin | undefined,
  changes: Layer['tree'],
  workflow: string,
): LlmSettings {
  if (!parent) return changes.llm ? today : llmSettingsSchema.parse({});
  const sampling = Object.keys(changes[workflow] ?? {}).filter((key) => key === 'temperature' || key === 'topP');
  const changed = [...Object.keys(changes.llm ?? {}), ...sampling];
  const roles = Object.entries(parent.roles).map(([role, choice]) => {
    const kept = Object.entries({ temperature: null, topP: null, ...choice }).filter(([key]) => !changed.includes(key));
    return [role, Object.fromEntries(kept)] as const;
  });
  const unchosen = { seed: undefined, contextTokens: undefined, extra: undefined };
  return { ...today, ...unchosen, maxAttempts: parent.maxAttempts, roles: Object.fromEntries(roles) };
}

function requireAllowed(layer: Layer, workflow: string, { trusted }: ForkRequest): Layer {
  const { [workflow]: _options, llm = {}, ...others } = layer.tree;
  const choosesModel = isRecord(llm) && Object.keys(llm).every((key) => MODEL_CHOICES.has(key));
  if (trusted || (choosesModel && Object.keys(others).length === 0)) return layer;
  throw new InputError(
    `${layer.origin}: a fork can change an observation, an option of the ${workflow} workflow, or the model`,
  );
}
