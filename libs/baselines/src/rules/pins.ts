import { z } from 'zod';
import { catalogueSchema } from '#ehr/pure';
import { pinnedSettings, pinsReader } from '#engine';
import { corpusPinSchema, encoderPinSchema } from '#knowledge/pure';
import { modelsPinSchema, promptsSchema, type Roles } from '#llm/pure';
import { APPROACHES, optionsSchema, type Approach } from './options';
import { scalesSchema } from './hourly';

/** What `train` made. It holds nothing of any patient: a store's entries are in the log. */
export const fittedSchema = z.object({
  formatVersion: z.literal(1),
  approach: z.enum(APPROACHES),
  stays: z.int(),
  /** The share of the training cohort that died. */
  prevalence: z.number(),
  /** The language model that took part. */
  panel: z.string().optional(),
  network: z
    .object({
      digest: z.string().regex(/^[0-9a-f]{64}$/),
      scales: scalesSchema,
      /** The id of the encoder that embedded EMERGE's summaries. */
      encoder: z.string().optional(),
    })
    .optional(),
  /** The training deliberations whose lessons make the store. */
  entries: z.array(z.uuid()).optional(),
});
export type Fitted = z.infer<typeof fittedSchema>;

const localGraphSchema = z.looseObject({ name: z.string(), digest: z.string(), modelWritten: z.boolean() });

const pinsSchema = z.object({
  settings: pinnedSettings(optionsSchema),
  catalogue: catalogueSchema,
  fitted: fittedSchema.optional(),
  /** The network's ONNX file, in base64. It is small, and so the record needs no folder. */
  weights: z.string().optional(),
  models: modelsPinSchema.optional(),
  prompts: promptsSchema.optional(),
  /** Matches EMERGE's findings, and finds MDTeamGPT's nearest entries. */
  encoder: encoderPinSchema.optional(),
  reportEncoder: encoderPinSchema.optional(),
  corpus: corpusPinSchema.optional(),
  graph: localGraphSchema.optional(),
  warnings: z.array(z.string()),
});
export type BaselinePins = z.infer<typeof pinsSchema>;

export const readPins = pinsReader<BaselinePins>('baseline', pinsSchema);

export const ROLES = {
  pai: {},
  emerge: { summariser: { maxOutputTokens: 512 } },
  mdagents: { moderator: {}, recruiter: {}, clinician: {}, decider: {} },
  mdteamgpt: { triage: {}, clinician: {}, lead: {}, reviewer: {} },
} as const satisfies Record<Approach, Roles>;

export type Role = { [Name in Approach]: keyof (typeof ROLES)[Name] }[Approach];

/** The training deliberations on which MDAgents or MDTeamGPT draws. */
export function entriesOf({ settings, fitted }: Pick<BaselinePins, 'settings' | 'fitted'>): readonly string[] {
  const named = settings.approach === 'mdagents' && settings.exampleIds.length > 0;
  return named ? settings.exampleIds : (fitted?.entries ?? []);
}
