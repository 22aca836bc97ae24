import { z, type ZodType } from 'zod';
import { schemaRegistrySettingsSchema } from '#bus/schema-registry/settings';
import { kafkaSettingsSchema } from '#bus/settings';
import { knowledgeSettingsSchema } from '#knowledge/pure';
import { llmSettingsSchema } from '#llm/pure';
import { gatewaySettingsSchema } from './gateway';
import { oidcSettingsSchema } from './oidc';

const auditSettingsSchema = z.strictObject({
  keyDir: z
    .string()
    .min(1)
    .optional()
    .describe(
      'Holds the signing key and the newest checkpoint; with PostgreSQL and Kafka it may be read-only. Default: `keys` in the data folder.',
    ),
  archiveDirs: z
    .array(z.string().min(1))
    .default([])
    .describe('The folders of archives that every erasure and verification is given.'),
  checkpointSeconds: z.number().min(0.1).max(86_400).default(10).describe('How often changed streams are signed.'),
});

export const platformSettingsSchema = z.strictObject({
  dataDir: z
    .string()
    .min(1)
    .default('.consilium')
    .describe('Holds the embedded log, corpora and keys. It must be on a local disk.'),
  databaseUrl: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must begin with postgres:// or postgresql://')
    .optional()
    .describe('`postgres://user:password@host/database`. Add `?sslmode=verify-full` for TLS.'),
  databaseSilenceSeconds: z
    .number()
    .min(1)
    .max(3600)
    .default(20)
    .describe(
      'How long the link to PostgreSQL may be silent before both ends give it up, and other replicas take over.',
    ),
  bundle: z.string().min(1).optional().describe("A model bundle's folder, as `--bundle`. Default: the shipped one."),
  maxOpen: z.int().positive().default(256).describe('Intake pauses while this many deliberations are runnable.'),
  logLevel: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'])
    .optional()
    .describe('`debug`, `info`, `warn`, `error` or `silent`. Default: `info` for a service.'),
  audit: auditSettingsSchema.prefault({}),
  gateway: gatewaySettingsSchema.prefault({}),
  kafka: kafkaSettingsSchema.prefault({}),
  schemaRegistry: schemaRegistrySettingsSchema.prefault({}),
  knowledge: knowledgeSettingsSchema.prefault({}),
  llm: llmSettingsSchema.prefault({}),
  oidc: oidcSettingsSchema.prefault({}),
});

export interface Settings extends z.infer<typeof platformSettingsSchema> {
  /** Each workflow's options, by its name. */
  readonly workflows: Readonly<Record<string, unknown>>;
  /** The sections that workflows declare, by name. Read one with `sectionOf`. */
  readonly sections: Readonly<Record<string, unknown>>;
}

/** A top-level key of the settings that a workflow brings. Every key of its schema has a default. */
export interface SettingsSection<Value = unknown> {
  readonly name: string;
  readonly schema: ZodType<Value>;
}

export function sectionOf<Value>({ sections }: Settings, { name }: SettingsSection<Value>): Value {
  return sections[name] as Value;
}
