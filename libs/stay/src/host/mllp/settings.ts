import { z } from 'zod';

const MEBIBYTE = 2 ** 20;
const file = z.string().min(1).optional();

const schema = z.strictObject({
  port: z.int().min(0).max(65_535).optional().describe('Turns the HL7 v2 listener on. 0 takes a free port.'),
  host: z.string().min(1).default('127.0.0.1').describe('The address that it listens on.'),
  wards: z
    .enum(['icu', 'all'])
    .default('icu')
    .describe('`icu` passes over what is not for an ICU. `all` suits a feed that is filtered already.'),
  tlsCert: file.describe('A PEM file. With `tlsKey`, the listener speaks TLS.'),
  tlsKey: file.describe("The PEM file of that certificate's key."),
  tlsClientCa: file.describe('A PEM file. Only senders with a certificate from this authority may connect.'),
  maxFrameBytes: z
    .int()
    .min(1024)
    .max(16 * MEBIBYTE)
    .default(4 * MEBIBYTE)
    .describe('A larger message is refused.'),
  idleSeconds: z
    .number()
    .positive()
    .max(604_800)
    .default(3600)
    .describe('A connection that completes no message for this long is closed.'),
  maxConnections: z.int().positive().default(64).describe('Further connections are closed at once.'),
});

export type MllpSettings = z.infer<typeof schema>;

export const MLLP_SETTINGS = { name: 'mllp', schema };
