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
  model: name.optional(),
  /** `null` leaves it to the server. */
  temperature: z.number().min(0).max(2).nullable().optional(),
  topP: z.number().gt(0).max(1).nullable().optional(),
  seed: z.number().int().optional(),
  maxOutputTokens: count.optional(),
  contextTokens: z.number().int().min(512).optional(),
  extra: extraFields.optional(),
};

const endpointFields = {
  apiKey: name.pipe(headerValue).optional(),
  kind: z.enum(SERVER_KINDS).optional(),
  headers: z.record(z.string().regex(/^[\w-]+$/), headerValue).optional(),
  /** An HTTP proxy. HTTPS_PROXY is not read, since patients' data goes only where these settings say. */
  proxy: z.url({ protocol: /^https?$/ }).optional(),
  structuredOutput: z.enum(['json_schema', 'json_object', 'prompt']).optional(),
};

/** A layer of choices for one role. Workflows use it in their own options. */
export const modelOverrideSchema = z.strictObject({ provider: z.string().min(1).optional(), ...choiceFields });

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
  url: baseUrl.optional(),
  ...endpointFields,
  ...modelOverrideSchema.shape,
  providers: z.record(z.string(), providerSchema).default({}),
  roles: z
    .record(z.string(), modelOverrideSchema.extend({ timeoutSeconds: seconds.positive().optional() }))
    .default({}),
  prices: z.record(z.string(), priceSchema).default({}),
  maxAttempts: count.max(10).default(3),
  concurrency: count.default(8),
  timeoutSeconds: seconds.positive().default(300),
  /** How long an outage is waited out. Default: a minute for a command, an hour for a service. */
  outageSeconds: seconds.min(0).optional(),
  /** The tokens that one deliberation may spend. */
  tokenBudget: count.optional(),
});

export type LlmSettings = z.infer<typeof llmSettingsSchema>;
export type ProviderSettings = z.infer<typeof providerSchema>;
export type ModelOverride = z.infer<typeof modelOverrideSchema>;
export type Price = z.infer<typeof priceSchema>;
export type ServerKind = (typeof SERVER_KINDS)[number];
