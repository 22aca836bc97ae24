import { printable } from '#engine';
import { ModelError, type CallFailure } from './failures';
import type { FailureKind } from './pure/failure-kinds';
import { settingOf, type Provider } from './pure/providers';
import { DEFAULT_PROVIDER } from './pure/settings';

const LONGEST_DETAIL = 300;
const SHORTEST_SECRET = 4;

/** Servers quote the key that they refuse. */
function withoutSecrets(text: string, { apiKey, headers = {}, url }: Provider): string {
  return [apiKey ?? '', ...Object.values(headers), ...new URL(url).searchParams.values()]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((clean, secret) => clean.replaceAll(secret, '[hidden]'), text);
}

function addressOf({ url }: Provider): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

function wording(kind: FailureKind, provider: Provider, model: string): [problem: string, fix: string] {
  const setting = (key: string, variable: string): string =>
    provider.name === DEFAULT_PROVIDER ? `${variable} or llm.${key}` : settingOf(provider.name, key);
  const [key, url] = [setting('apiKey', 'CONSILIUM_LLM_API_KEY'), setting('url', 'CONSILIUM_LLM_URL')];
  switch (kind) {
    case 'key':
      return [provider.apiKey ? 'refused the API key' : 'needs an API key', `Set ${key}.`];
    case 'forbidden':
      return ['denied access', `Check that the API key in ${key} may use "${model}".`];
    case 'quota':
      return [
        'says that the quota or credit is spent',
        'Add credit or wait for the quota to renew, then run `consilium retry`.',
      ];
    case 'unknown_model':
      return [`does not know the model "${model}"`, `Correct ${setting('model', 'CONSILIUM_LLM_MODEL')}.`];
    case 'wrong_url':
      return ['is not an OpenAI-compatible API', `Check ${url}: a base URL usually ends in /v1.`];
    case 'certificate':
      return ['has a certificate that is not trusted', "Name its authority's PEM file in NODE_EXTRA_CA_CERTS."];
    case 'context':
      return [
        `says that the prompt and the output cap exceed the context of "${model}"`,
        "Set llm.contextTokens to the server's context size so that prompts are trimmed, or lower llm.maxOutputTokens.",
      ];
    case 'too_large':
      return [
        `says that this one request is too large for the account's limit on tokens for "${model}", so waiting cannot help`,
        'Raise the limit, or lower llm.maxOutputTokens, or set llm.contextTokens to the limit so that prompts are trimmed.',
      ];
    case 'content_filter':
      return ['refused the prompt by its content filter', 'Use a deployment whose filter allows clinical text.'];
    case 'rate_limit':
      return ['is rate limiting calls', 'Lower llm.concurrency or raise the limit, then run `consilium retry`.'];
    case 'timeout':
      return ['timed out', 'Raise llm.timeoutSeconds or lower llm.concurrency, then run `consilium retry`.'];
    case 'unreachable':
      return ['is unreachable', `Start the server or correct ${url}, then run \`consilium retry\`.`];
    case 'server_error':
    case 'lost_response':
      return ['is failing', "See the server's log, then run `consilium retry`."];
    default:
      return ['refused the request', `Check the sampling settings and llm.extra for "${model}".`];
  }
}

export function problemOf(kind: FailureKind, provider: Provider, model: string): string {
  return `The model endpoint ${addressOf(provider)} ${wording(kind, provider, model)[0]}`;
}

export function explain(failure: CallFailure, provider: Provider, model: string): ModelError {
  const [, fix] = wording(failure.kind, provider, model);
  const detail = printable(withoutSecrets(failure.message, provider)).replace(/\s+/g, ' ').slice(0, LONGEST_DETAIL);
  const wait = failure.waitMs ? `; it asks for a wait of ${Math.ceil(failure.waitMs / 1000)} s` : '';
  return new ModelError(failure.kind, `${problemOf(failure.kind, provider, model)} (${detail.trim()}${wait})`, fix);
}
