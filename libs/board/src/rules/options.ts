import { z } from 'zod';
import { corporaSchema } from '#knowledge/pure';

export const MODES = ['base', 'rag', 'agents'] as const;
export type Mode = (typeof MODES)[number];

export const optionsSchema = z.strictObject({
  mode: z.enum(MODES).default('agents').describe('`base`, `rag` or `agents`.'),
  corpora: corporaSchema.describe('Those to search. Empty means all.'),
  passagesPerQuery: z.int().min(1).max(200).default(5).describe('The paper has 60.'),
  maxPassages: z
    .int()
    .min(0)
    .default(12)
    .describe("How many of the passages found are read, each query's best first. 0 means all."),
  evidenceTokens: z
    .int()
    .min(200)
    .default(24_000)
    .describe("Above this, or above what the model's context holds, passages are condensed into notes."),
  maxQueries: z.int().min(1).max(20).default(5).describe('Queries that an agent may write at a time.'),
  maxRevisions: z
    .int()
    .min(0)
    .max(10)
    .default(2)
    .describe('How often the validator may send a question back. With 0 its answer simply overrides.'),

  optionQueries: z.boolean().default(true).describe('One more search for each option.'),
  sufficiencyCheck: z
    .boolean()
    .default(true)
    .describe('Asks whether the passages settle the question, and else searches again or says that they do not.'),
  maxExtraSearches: z
    .int()
    .min(0)
    .max(10)
    .default(1)
    .describe('How often the sufficiency check may search again, for one question.'),
  quotations: z
    .boolean()
    .default(true)
    .describe('A quote for or against each option, matched word for word against the passages.'),
  blindValidator: z.boolean().default(true).describe('The validator sees the answer, and not the reasoning.'),
  validatorModel: z.string().min(1).optional().describe('Another model at the same endpoint.'),
  shortPath: z
    .boolean()
    .default(true)
    .describe('A simple question gets one search and no interpreter, unless the validator objects.'),
  unexplainedFindings: z
    .boolean()
    .default(true)
    .describe('The synthesis lists findings that its option leaves unexplained.'),
  compareWithBase: z
    .boolean()
    .default(false)
    .describe('Starts from the `base` answer, and departs from it only on evidence.'),

  temperature: z.number().min(0).max(2).optional().describe('The `llm` setting of this name wins.'),
  topP: z.number().gt(0).max(1).optional().describe('The `llm` setting of this name wins.'),
  maxCharacters: z
    .int()
    .min(20)
    .optional()
    .describe('Bounds each free-text field of an answer, for small models that do not stop by themselves.'),
});

export type BoardOptions = z.infer<typeof optionsSchema>;

/** Sorka, Gorenshtein, Aran and Shelly (PLOS Digital Health, 2025), with none of the remedies added since. */
export const PAPER_OPTIONS = {
  passagesPerQuery: 60,
  maxPassages: 0,
  temperature: 0.7,
  topP: 0.9,
  optionQueries: false,
  sufficiencyCheck: false,
  quotations: false,
  blindValidator: false,
  shortPath: false,
  unexplainedFindings: false,
} satisfies Partial<BoardOptions>;

export const PAPER_KNOWLEDGE = { method: 'dense', chunkTokens: 512, chunkOverlap: 128 } as const;

export const PRESETS = { paper: { ...PAPER_OPTIONS, $settings: { knowledge: PAPER_KNOWLEDGE } } };
