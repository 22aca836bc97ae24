import { z } from 'zod';

const MEBIBYTE = 1024 * 1024;

export const gatewaySettingsSchema = z.strictObject({
  host: z.string().min(1).default('127.0.0.1').describe('Anything but a loopback address needs API keys.'),
  port: z.number().int().min(0).max(65_535).default(8080).describe('0 takes a free port.'),
  auth: z
    .enum(['auto', 'keys'])
    .default('auto')
    .describe('`auto` asks for a key beyond loopback, or once a key exists. `keys` always does.'),
  keysFile: z
    .string()
    .min(1)
    .optional()
    .describe(
      'Holds digests, never keys. Default: the database with PostgreSQL, and else `api-keys.json` in the data folder.',
    ),
  adminKey: z
    .string()
    .min(24, 'must have at least 24 characters')
    .optional()
    .describe('An admin key for deployments that inject secrets and have no keys file.'),
  allowedHosts: z
    .array(z.string().min(1))
    .default([])
    .describe('The names under which a proxy presents the gateway, each with its port unless that is 80 or 443.'),
  tlsCert: z.string().min(1).optional().describe('A PEM file. With `tlsKey`, the gateway speaks HTTPS.'),
  tlsKey: z.string().min(1).optional().describe("The PEM file of that certificate's key."),
  maxBodyBytes: z
    .number()
    .int()
    .positive()
    .default(16 * MEBIBYTE)
    .describe('The largest request.'),
  requestsPerSecond: z
    .number()
    .positive()
    .default(1000)
    .describe("For each key, or each address where keys are off. A burst may hold two seconds' worth."),
  maxEventStreams: z.number().int().positive().default(256).describe('Open event streams in each replica.'),
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('Where `submit` sends. Default: this host and port.'),
  apiKey: z.string().min(1).optional().describe('The key that `submit` presents.'),
});

export type GatewaySettings = z.infer<typeof gatewaySettingsSchema>;
