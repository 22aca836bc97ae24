import { digestOf, InputError, isRecord, mergeTrees, UsageError, type Pinned } from '#engine';
import { llmSettingsSchema, type LlmSettings, type ModelsPin } from '#llm/pure';
import type { Submitted } from '../deliberations';
import type { Platform } from '../platform';
import type { Layer } from '../settings/layer';
import { assignmentLayer, overlaySettings, parseAssignment, presetLayers } from '../settings/load';
import type { DeliberationView } from '../views';
import { keepNothing, type Keep } from '../workflows/registration';

export interface ForkRequest {
  /** Each `KEY=VALUE`: an observation, one of the workflow's options, or a choice of model. */
  readonly set?: readonly string[];
  readonly preset?: string;
  /** Takes the bundle of this process's settings. */
  readonly currentBundle?: boolean;
  /** Takes today's workflow version, prompts, models, bundle and corpus. */
  readonly current?: boolean;
  /** Only a command line may set addresses, credentials and paths. */
  readonly trusted?: boolean;
}

/** The pins that a section of the platform's settings decides. */
const PINS_BY_SECTION: Readonly<Record<string, readonly string[]>> = {
  llm: ['models'],
  bundle: ['bundle'],
  knowledge: ['corpus', 'reportEncoder'],
  umls: ['graph'],
};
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

/** Opens a what-if copy. Whatever the request leaves alone stays as the parent pinned it, not as it is today. */
export async function fork(platform: Platform, parentId: string, request: ForkRequest): Promise<Submitted> {
  // An erasure from now on must stop the fork, which would store the patient again.
  const askedAt = new Date();
  const parent = await platform.deliberations.view(parentId);
  const { workflow, subject } = parent.opening;
  const registration = platform.workflows.get(workflow);
  if (registration.listed === false)
    throw new InputError(`a ${workflow} stream cannot be forked: fork one of its deliberations`);

  let { input } = parent.opening;
  const { defaults, options } = presetLayers(request.preset, workflow);
  const layers = [...defaults, ...options];
  for (const assignment of (request.set ?? []).map(parseAssignment)) {
    const altered = registration.alterInput?.(input, assignment.key, assignment.value);
    if (altered !== undefined) input = altered;
    else layers.push(requireAllowed(assignmentLayer(assignment, workflow), workflow, request));
  }

  const pins = await (await platform.log()).artifacts.store(await repin(platform, parent, layers, request));
  const version = request.current ? platform.workflows.current(workflow).version : parent.opening.version;
  const opening = { workflow, version, pins, subject, input, forkOf: parentId };
  const forked = await (await platform.streams()).open(opening, digestOf(opening), askedAt);
  if (!forked.created && !(await platform.deliberations.retry(forked.id))) await platform.deliberations.wake(forked.id);
  return forked;
}

async function repin(
  platform: Platform,
  { opening: { workflow }, pinned: parent }: DeliberationView,
  layers: readonly Layer[],
  request: ForkRequest,
): Promise<Pinned> {
  if (layers.length === 0 && !request.current && !request.currentBundle) return parent;
  const changes = mergeTrees(layers.map(({ tree }) => tree));
  const { llm, workflows } = platform.settings;
  const inherited = {
    ...platform.settings,
    llm: request.current ? llm : inheritedModels(llm, parent.models as ModelsPin | undefined, changes, workflow),
    workflows: { ...workflows, [workflow]: parent.settings },
  };
  const sections = [...Object.keys(changes), ...(request.currentBundle ? ['bundle'] : [])];
  const replaced = sections.flatMap((section) => PINS_BY_SECTION[section] ?? []);

  const pinned = await platform.withSettings(overlaySettings(inherited, layers), (other) => {
    const options = other.options(workflow);
    const keep = request.current ? keepNothing : keeping(parent, replaced, options);
    return platform.workflows.get(workflow).pin(options, other, keep);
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
