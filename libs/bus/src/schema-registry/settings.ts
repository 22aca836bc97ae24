import { z } from 'zod';

const text = z.string().min(1).optional();

export const schemaRegistrySettingsSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/ })
    .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), 'must hold no password: use schemaRegistry.username and .password')
    .optional()
    .describe("Turns on Avro and JSON Schema messages in Confluent's framing, on every topic that takes input."),
  username: text.describe('For basic authentication: the user, or an API key.'),
  password: text.describe("That user's password, or the key's secret."),
  caFile: text.describe("A PEM file with the registry's certificate authority, where that is a private one."),
});

export type SchemaRegistrySettings = z.infer<typeof schemaRegistrySettingsSchema>;
