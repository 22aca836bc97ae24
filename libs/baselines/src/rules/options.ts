import { z } from 'zod';
import { corporaSchema } from '#knowledge/pure';
import { optionsSchema as mortalityOptions, PRESETS as MORTALITY_PRESETS } from '#mortality/rules';

export const APPROACHES = ['pai', 'emerge', 'mdagents', 'mdteamgpt'] as const;
export type Approach = (typeof APPROACHES)[number];

export const TITLES: Readonly<Record<Approach, string>> = {
  pai: 'PAI',
  emerge: 'EMERGE',
  mdagents: 'MDAgents',
  mdteamgpt: 'MDTeamGPT',
};

// A bare `--set` key goes to every workflow that has it, so a key shared with another must take the same values.
export const optionsSchema = z.strictObject({
  approach: z.enum(APPROACHES).default('pai').describe('The published method. The preset of that name sets it.'),
  variables: mortalityOptions.shape.variables.describe(
    'What agents read, and what a network is trained on. Empty means all.',
  ),
  maxRound: z.int().min(0).max(10).default(5).describe('The most rounds of MDAgents or MDTeamGPT.'),
  corpora: corporaSchema.describe('Where EMERGE finds definitions. Empty means all.'),
  graph: z.string().optional().describe("EMERGE's local graph. Default: the one imported last, or the starter graph."),
  exampleIds: z
    .array(z.uuid())
    .default([])
    .describe("The training deliberations that MDAgents shows as examples. 'eval --examples' sets it."),
  storeSize: z
    .int()
    .min(2)
    .default(600)
    .describe('How many stays MDTeamGPT consults in training, half of them deaths.'),
});
export type BaselineOptions = z.infer<typeof optionsSchema>;

const { variables } = MORTALITY_PRESETS['zero-shot']!;

export const PRESETS: Readonly<Record<Approach, Readonly<Record<string, unknown>>>> = {
  pai: { approach: 'pai', variables },
  emerge: { approach: 'emerge', variables },
  mdagents: { approach: 'mdagents', variables, maxRound: 5 },
  mdteamgpt: { approach: 'mdteamgpt', variables, maxRound: 6 },
};
