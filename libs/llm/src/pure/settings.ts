import { z } from 'zod';

/** The provider that `llm.url` and `llm.apiKey` describe. */
export const DEFAULT_PROVIDER = 'default';

const SERVER_KINDS = [
  'generic',
  'openai',
  'azure',
  'gemini',
  'xai',
  'deepseek',
  'vllm',
  'ollama',
  'llama.cpp',
] as const;

/** Fields that the port writes itself. Letting `extra` replace them would make the record untrue. */
const RESERVED_FIELDS = [
  'model',
  'messages',
  'stream',
  'n',
  'response_format',
  'max_tokens',
  'max_completion_tokens',
  'truncate_prompt_tokens',
];

const count = z.number().int().positive();
// Node's timers overflow at about 24 days.
const seconds = z.number().max(1_000_000);
// A model may be named `7` or a key be all digits, and YAML then reads a number.
const name = z.union([z.string().trim().min(1), z.number().transform(String)]);

const headerValue = z.string().regex(/^[ -~]*$/, 'expected printable ASCII on one line');

const baseUrl = z
  .url({ protocol: /^https?$/, error: 'expected an http(s) URL, such as http://localhost:8000/v1' })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'put credentials in apiKey or headers, not in the URL')
  .refine((url) => !/\/chat\/completions\/?$/.test(url), 'give the base URL, without /chat/completions');

const extraFields = z.record(z.string(), z.json()).check(({ value, issues }) => {
  for (const field of RESERVED_FIELDS.filter((reserved) => reserved in value)) {
    issues.push({ code: 'custom', input: value, path: [field], message: `${field} cannot be set through extra` });
  }
});

const choiceFields = {
  model: name.optional().describe("The model's name. On Azure, the deployment."),
  temperature: z
    .number()
    .min(0)
    .max(2)
    .nullable()
    .optional()
    .describe("Default: 0, or the workflow's. `null` leaves it to the server."),
  topP: z.number().gt(0).max(1).nullable().optional().describe('Sent only if set.'),
  seed: z.number().int().optional().describe('Sent only if set.'),
  maxOutputTokens: count
    .optional()
    .describe('Reasoning counts against it. Default: 4096, and at most a quarter of the context.'),
  contextTokens: z
    .number()
    .int()
    .min(512)
    .optional()
    .describe("The server's context size, to which prompts are trimmed. Default: none, and 4096 for Ollama."),
  extra: extraFields.optional().describe("Further fields of the request's body."),
};

const endpointFields = {
  apiKey: name.pipe(headerValue).optional().describe('Sent as a bearer token, and never recorded.'),
  kind: z.enum(SERVER_KINDS).optional().describe('The kind of server, such as `vllm`. Default: from the URL.'),
  headers: z
    .record(z.string().regex(/^[\w-]+$/), headerValue)
    .optional()
    .describe('Further request headers.'),
  proxy: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("An HTTP proxy. HTTPS_PROXY is not read, since patients' data goes only where these settings say."),
  structuredOutput: z
    .enum(['json_schema', 'json_object', 'prompt'])
    .optional()
    .describe('The mode to try first: `json_schema`, `json_object` or `prompt`.'),
};

/** A layer of choices for one role. Workflows use it in their own options. */
export const modelOverrideSchema = z.strictObject({
  provider: z.string().min(1).optional().describe('A name under `providers`. The name is pinned, and its URL is not.'),
  ...choiceFields,
});

const providerSchema = z.strictObject({
  url: baseUrl,
  ...endpointFields,
  ...choiceFields,
  concurrency: count.optional(),
  timeoutSeconds: seconds.positive().optional(),
});

/** Per million tokens, in any one currency. */
const priceSchema = z.strictObject({
  prompt: z.number().min(0),
  completion: z.number().min(0),
  cached: z.number().min(0).optional(),
});

export const llmSettingsSchema = z.strictObject({
  url: baseUrl.optional().describe('An OpenAI-compatible base URL. A query such as `?api-version=` is kept.'),
  ...endpointFields,
  ...modelOverrideSchema.shape,
  providers: z
    .record(z.string(), providerSchema)
    .default({})
    .describe('Further endpoints by name, each with the keys above, `concurrency` and `timeoutSeconds`.'),
  roles: z
    .record(z.string(), modelOverrideSchema.extend({ timeoutSeconds: seconds.positive().optional() }))
    .default({})
    .describe('For each role: its `provider`, `model`, sampling and `timeoutSeconds`.'),
  prices: z
    .record(z.string(), priceSchema)
    .default({})
    .describe('By `model` or `provider/model`: `prompt`, `completion` and `cached`, for a million tokens.'),
  maxAttempts: count.max(10).default(3).describe('Answers that one step may ask for.'),
  concurrency: count.default(8).describe('Calls in flight for each provider, in each process.'),
  timeoutSeconds: seconds.positive().default(300).describe('For one request, without the wait for a slot.'),
  outageSeconds: seconds
    .min(0)
    .optional()
    .describe('How long an outage is waited out. Default: a minute for a command, an hour for a service.'),
  tokenBudget: count.optional().describe('The tokens that one deliberation may spend.'),
});

export type LlmSettings = z.infer<typeof llmSettingsSchema>;
export type ProviderSettings = z.infer<typeof providerSchema>;
export type ModelOverride = z.infer<typeof modelOverrideSchema>;
export type Price = z.infer<typeof priceSchema>;
export type ServerKind = (typeof SERVER_KINDS)[number];
