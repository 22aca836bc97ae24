import { UsageError } from '#engine';
import { DEFAULT_PROVIDER, type LlmSettings, type ProviderSettings, type ServerKind } from './settings';

export interface Provider extends ProviderSettings {
  readonly name: string;
  readonly kind: ServerKind;
}

const KINDS_BY_HOST: readonly (readonly [RegExp, ServerKind])[] = [
  [/(^|\.)api\.openai\.com$/, 'openai'],
  [/\.(openai\.azure|cognitiveservices\.azure|services\.ai\.azure)\.com$/, 'azure'],
  [/^generativelanguage\.googleapis\.com$/, 'gemini'],
  [/(^|\.)api\.x\.ai$/, 'xai'],
  [/^api\.deepseek\.com$/, 'deepseek'],
  [/:11434$/, 'ollama'],
];

function kindOf(url: string): ServerKind {
  const { host } = new URL(url);
  return KINDS_BY_HOST.find(([pattern]) => pattern.test(host))?.[1] ?? 'generic';
}

/** Every endpoint that the settings name. */
export function providersOf(settings: LlmSettings): ReadonlyMap<string, Provider> {
  const { url, apiKey, kind, headers, proxy, structuredOutput, providers } = settings;
  if (url && providers[DEFAULT_PROVIDER]) {
    throw new UsageError(`llm.url and llm.providers.${DEFAULT_PROVIDER} describe the same provider. Keep one of them.`);
  }
  const all: Record<string, ProviderSettings> = {
    ...(url && { [DEFAULT_PROVIDER]: { url, apiKey, kind, headers, proxy, structuredOutput } }),
    ...providers,
  };
  return new Map(
    Object.entries(all).map(([name, provider]) => [
      name,
      { ...provider, name, kind: provider.kind ?? kindOf(provider.url) },
    ]),
  );
}

/** Where a provider's key stands in the settings, for messages. */
export function settingOf(provider: string, key: string): string {
  return provider === DEFAULT_PROVIDER ? `llm.${key}` : `llm.providers.${provider}.${key}`;
}
