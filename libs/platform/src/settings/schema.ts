import { z, type ZodType } from 'zod';
import { schemaRegistrySettingsSchema } from '#bus/schema-registry/settings';
import { kafkaSettingsSchema } from '#bus/settings';
import { knowledgeSettingsSchema } from '#knowledge/pure';
import { llmSettingsSchema } from '#llm/pure';
import { gatewaySettingsSchema } from './gateway';
import { oidcSettingsSchema } from './oidc';

const auditSettingsSchema = z.strictObject({
  /** Holds the signing key and the newest checkpoint; with PostgreSQL and Kafka it may be read-only. Default: `keys` in the data folder. */
  keyDir: z.string().min(1).optional(),
  /** The folders of archives that every erasure and verification is given. */
  archiveDirs: z.array(z.string().min(1)).default([]),
  checkpointSeconds: z.number().min(0.1).max(86_400).default(10),
});

export const platformSettingsSchema = z.strictObject({
  dataDir: z.string().min(1).default('.consilium'),
  databaseUrl: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must begin with postgres:// or postgresql://')
    .optional(),
  /** How long the link to PostgreSQL may be silent before both ends give it up, and other replicas take over. */
  databaseSilenceSeconds: z.number().min(1).max(3600).default(20),
  bundle: z.string().min(1).optional(),
  /** Intake pauses while this many deliberations are runnable. */
  maxOpen: z.int().positive().default(256),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']).optional(),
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
