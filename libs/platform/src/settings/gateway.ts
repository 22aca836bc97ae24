import { z } from 'zod';

const MEBIBYTE = 1024 * 1024;

export const gatewaySettingsSchema = z.strictObject({
  /** Anything but a loopback address needs API keys. */
  host: z.string().min(1).default('127.0.0.1'),
  /** 0 takes a free port. */
  port: z.number().int().min(0).max(65_535).default(8080),
  /** `auto` asks for a key beyond loopback, or once a key exists. `keys` always does. */
  auth: z.enum(['auto', 'keys']).default('auto'),
  /** Holds digests, never keys. Default: the database with PostgreSQL, and else `api-keys.json` in the data folder. */
  keysFile: z.string().min(1).optional(),
  /** An admin key for deployments that inject secrets and have no keys file. */
  adminKey: z.string().min(24, 'must have at least 24 characters').optional(),
  /** Host names, besides loopback, under which a proxy on this machine presents the gateway. */
  allowedHosts: z.array(z.string().min(1)).default([]),
  /** PEM files. With both, the gateway speaks HTTPS. */
  tlsCert: z.string().min(1).optional(),
  tlsKey: z.string().min(1).optional(),
  maxBodyBytes: z
    .number()
    .int()
    .positive()
    .default(16 * MEBIBYTE),
  /** For each key, or each address where keys are off. A burst may hold two seconds' worth. */
  requestsPerSecond: z.number().positive().default(1000),
  maxEventStreams: z.number().int().positive().default(256),
  /** Where `submit` sends. Default: this host and port. */
  url: z.url({ protocol: /^https?$/ }).optional(),
  /** The key that `submit` presents. */
  apiKey: z.string().min(1).optional(),
});

export type GatewaySettings = z.infer<typeof gatewaySettingsSchema>;
