import { mergeTrees, UsageError } from '#engine';
import type { ModelChoice, ModelsPin } from './chat';
import { providersOf, settingOf, type Provider } from './providers';
import { DEFAULT_PROVIDER, type LlmSettings, type ModelOverride } from './settings';

/** A workflow's roles: their names, or each name with the sampling that its method prescribes. */
export type Roles = readonly string[] | Readonly<Record<string, ModelOverride>>;
export type RoleOverrides = Readonly<Record<string, ModelOverride | undefined>>;

const DEFAULT_OUTPUT_TOKENS = 4096;
/** Ollama's default below 24 GiB of GPU memory. It cuts a longer prompt and still answers 200. */
const OLLAMA_CONTEXT_TOKENS = 4096;

function providerNamed(name: string | undefined, providers: ReadonlyMap<string, Provider>, role: string): Provider {
  const [only] = providers.size === 1 ? providers.values() : [];
  const provider = name === undefined ? (providers.get(DEFAULT_PROVIDER) ?? only) : providers.get(name);
  if (provider) return provider;
  const problem =
    name === undefined ? 'has no provider: set llm.provider' : `names the provider "${name}", which is not set`;
  throw new UsageError(`The role "${role}" ${problem}. Providers: ${[...providers.keys()].join(', ')}.`);
}

function chooseModel(
  settings: LlmSettings,
  role: string,
  method?: ModelOverride,
  override?: ModelOverride,
): ModelChoice {
  const providers = providersOf(settings);
  const ofRole = settings.roles[role];
  const provider = providerNamed(override?.provider ?? ofRole?.provider ?? settings.provider, providers, role);
  // `llm.model`, and what goes with it, is about the main provider and would be wrong at another.
  const mainName = settings.provider ?? (providers.size === 1 ? provider.name : DEFAULT_PROVIDER);
  const { temperature, topP, seed, maxOutputTokens } = settings;
  const layers =
    provider.name === mainName
      ? [method, provider, settings, ofRole, override]
      : [method, { temperature, topP, seed, maxOutputTokens }, provider, ofRole, override];
  const chosen: ModelOverride = mergeTrees([{ temperature: 0 }, ...layers]);

  if (!chosen.model) {
    const setting =
      provider.name === DEFAULT_PROVIDER ? 'CONSILIUM_LLM_MODEL or llm.model' : settingOf(provider.name, 'model');
    throw new UsageError(`The role "${role}" has an endpoint but no model. Set ${setting}.`);
  }
  const contextTokens = chosen.contextTokens ?? (provider.kind === 'ollama' ? OLLAMA_CONTEXT_TOKENS : undefined);
  const outputTokens =
    chosen.maxOutputTokens ?? Math.min(DEFAULT_OUTPUT_TOKENS, Math.floor((contextTokens ?? Infinity) / 4));
  if (contextTokens !== undefined && outputTokens >= contextTokens) {
    throw new UsageError(
      `The role "${role}" may write ${outputTokens} tokens in a context of ${contextTokens}, which leaves no room for a prompt. Lower llm.maxOutputTokens or raise llm.contextTokens.`,
    );
  }
  return {
    provider: provider.name,
    model: chosen.model,
    maxOutputTokens: outputTokens,
    ...(contextTokens !== undefined && { contextTokens }),
    ...(typeof chosen.temperature === 'number' && { temperature: chosen.temperature }),
    ...(typeof chosen.topP === 'number' && { topP: chosen.topP }),
    ...(chosen.seed !== undefined && { seed: chosen.seed }),
    ...(chosen.extra && { extra: chosen.extra }),
  };
}

/** The model of each role, or undefined where the settings name no endpoint. */
export function chooseModels(
  settings: LlmSettings,
  roles: Roles,
  overrides: RoleOverrides = {},
): ModelsPin | undefined {
  if (providersOf(settings).size === 0) {
    const asked = [settings, ...Object.values(settings.roles)].find((layer) => layer.model ?? layer.provider);
    if (!asked) return undefined;
    // Going on with the rules panel would silently replace the model that the user asked for.
    throw new UsageError(
      `"${asked.model ?? asked.provider}" is set, but no endpoint is. Set CONSILIUM_LLM_URL or llm.url.`,
    );
  }
  const methods: [string, ModelOverride?][] = Array.isArray(roles)
    ? roles.map((role: string) => [role])
    : Object.entries(roles);
  const choices = methods.map(
    ([role, method]) => [role, chooseModel(settings, role, method, overrides[role])] as const,
  );
  return {
    panel: [...new Set(choices.map(([, { model }]) => model))].sort().join('+'),
    maxAttempts: settings.maxAttempts,
    roles: Object.fromEntries(choices),
  };
}
