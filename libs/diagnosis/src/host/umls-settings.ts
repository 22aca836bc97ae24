import { z } from 'zod';

export const umlsSettingsSchema = z.strictObject({
  apiKey: z.string().min(1).optional().describe('Turns UMLS on.'),
  url: z
    .url({ protocol: /^https?$/ })
    .default('https://uts-ws.nlm.nih.gov/rest')
    .describe("The service's address."),
  release: z
    .string()
    .regex(/^(current|\d{4}A[A-D])$/, 'must be "current" or a release such as 2025AB')
    .default('current')
    .describe('Name one, such as 2025AB, for repeatable runs.'),
  requestsPerSecond: z
    .number()
    .positive()
    .max(1000)
    .default(15)
    .describe("For each process. NLM's terms of service allow 20 for each IP address."),
  cacheHours: z
    .number()
    .positive()
    .default(24)
    .describe('How long answers are kept in the data folder. Those terms recommend 12 to 24.'),
  timeoutSeconds: z.number().positive().default(30).describe('For one request.'),
  retrySeconds: z.number().min(0).default(2).describe('The wait before a failed request is tried once more.'),
});

export const UMLS_SETTINGS = { name: 'umls', schema: umlsSettingsSchema };

export type UmlsSettings = z.infer<typeof umlsSettingsSchema>;
