import { chooseModels } from './choose-models';
import { llmSettingsSchema } from './settings';

const url = 'http://127.0.0.1:8000/v1';
const pin = (settings, roles: any = ['doctor', 'leader'], overrides?) =>
  chooseModels(llmSettingsSchema.parse(settings), roles, overrides);

it('pins no model without an endpoint, even with a key', () => {
  expect(pin({ apiKey: 'sk-stray' })).toBeUndefined();
});

it('pins nothing that cannot change an answer', () => {
  const operational = {
    apiKey: 'sk-1',
    timeoutSeconds: 5,
    concurrency: 2,
    tokenBudget: 9,
    prices: { m: { prompt: 1, completion: 2 } },
  };
  expect(
    pin({ url: 'http://127.0.0.2/v1', model: 'm', ...operational, roles: { doctor: { timeoutSeconds: 1 } } }),
  ).toEqual(pin({ url, model: 'm' }));
});

it("lets settings win over a method's sampling, a role over the rest, and a variant over all", () => {
  const settings = {
    url,
    model: 'm',
    topP: 0.8,
    extra: { a: { b: 1, c: 1 } },
    roles: { leader: { temperature: null, seed: 1, extra: { a: { c: 2 } } } },
  };
  const method = { temperature: 0.7, topP: 0.9 };
  const { roles } = pin(settings, { doctor: method, leader: method }, { leader: { seed: 2 } })!;
  expect(roles.doctor).toMatchObject({ temperature: 0.7, topP: 0.8, extra: { a: { b: 1, c: 1 } } });
  expect(roles.leader).toEqual({
    provider: 'default',
    model: 'm',
    maxOutputTokens: 4096,
    topP: 0.8,
    seed: 2,
    extra: { a: { b: 1, c: 2 } },
  });
});

it("keeps the main model's name, context and extra fields away from another provider", () => {
  const models = pin({
    url,
    model: 'small',
    contextTokens: 2048,
    extra: { top_k: 20 },
    providers: { cloud: { url, model: 'large' } },
    roles: { leader: { provider: 'cloud' } },
  })!;
  expect(models.panel).toBe('large+small');
  expect(models.roles.leader).toEqual({ provider: 'cloud', model: 'large', maxOutputTokens: 4096, temperature: 0 });
});

it("assumes Ollama's default context, since it cuts prompts without a word", () => {
  expect(pin({ url: 'http://127.0.0.1:11434/v1', model: 'm' })!.roles.doctor).toMatchObject({
    contextTokens: 4096,
    maxOutputTokens: 1024,
  });
});

it.each([
  [{ url }, /no model\. Set CONSILIUM_LLM_MODEL/],
  [{ model: 'm' }, /no endpoint is\. Set CONSILIUM_LLM_URL/],
  [{ url, model: 'm', roles: { leader: { provider: 'clod' } } }, /"leader" names the provider "clod"/],
  [{ providers: { a: { url }, b: { url } } }, /set llm\.provider/],
  [{ url, providers: { default: { url } } }, /same provider/],
  [{ url, model: 'm', contextTokens: 1024, maxOutputTokens: 1024 }, /no room for a prompt/],
  [{ url: 'localhost:8000' }, /http\(s\) URL/],
  [{ url: `${url}/chat/completions` }, /base URL/],
  [{ url: 'http://me:secret@127.0.0.1/v1' }, /not in the URL/],
  [{ url, extra: { stream: true } }, /stream cannot be set/],
  [{ url, extra: { truncate_prompt_tokens: 100 } }, /truncate_prompt_tokens cannot be set/],
])('says what is wrong with %j', (settings, message) => {
  expect(() => pin(settings)).toThrow(message);
});
