import { z } from 'zod';
import { isRecord, UsageError } from '#engine';
import { modelOverrideSchema } from '#llm/pure';
import { ROLES } from './agents';

const camelCase = (key: string): string => key.replace(/_([a-z])/g, (_match, letter: string) => letter.toUpperCase());
const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Respells a mapping's keys. A key left blank in YAML counts as absent, as in the published files. */
function respelled(spell: (key: string) => string): (value: unknown) => unknown {
  return (value) => {
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).filter(([, each]) => each !== null);
    return Object.fromEntries(entries.map(([key, each]) => [spell(key), each]));
  };
}

const MAX_ROUNDS = 200;

const round = z.int().min(1).optional();
const flag = z.boolean().optional();

const agentModelSchema = z.preprocess(
  respelled((key) => (key === 'max_tokens' ? 'maxOutputTokens' : camelCase(key))),
  modelOverrideSchema.extend({ endpoint: z.url().optional() }),
);

/** What a variant may set, and what the settings may set on top of any variant. */
export const tuningSchema = z.strictObject({
  maxRounds: z
    .int()
    .min(1)
    .max(MAX_ROUNDS)
    .optional()
    .describe("Turns. Like every key of this section, it overrides the variant's. Default: 20."),
  highConfidenceThreshold: z
    .number()
    .min(0)
    .optional()
    .describe('The confidence at which the dialogue stops. Above 100, it never does. Default: 90.'),
  passTurnInfo: flag.describe('Tells the questioner which turn it is.'),
  askDemographicsFirst: flag.describe("Opens with the patient's age and sex."),
  passReasoningToDiff: flag.describe("Differential questioners see the diagnoser's reasons. Default: true."),
  passAskedQuestions: flag.describe('Questioners see a list of past questions.'),
  passSummaryToDoctor: flag.describe('Questioners see the summary.'),
  reasoningFirst: flag.describe('Diagnosers write each reason before its disease.'),
  skipDiagnosisUntil: z.int().min(0).optional().describe('No diagnosis is made before this turn.'),
  diffStartRound: round.describe("The first differential question. Default: never, 2 or 10, by the variant's type."),
  summaryType: z
    .enum(['default', 'paragraph', 'structured'])
    .optional()
    .describe('`default` (a paragraph) or `structured`, for `differential_diagnosis`.'),
  useParagraphSummary: flag.describe('The ensemble and the graph and gap agents read the paragraph.'),
  useSpecialistEnsemble: flag.describe('Specialists diagnose side by side.'),
  specialistStartRound: round.describe(
    'Default: 5. In `super_agent_specialist_kb`, this and the next two starts are `diffStartRound` − 1.',
  ),
  useKnowledgeGraph: flag.describe('The graph proposes diseases.'),
  kgStartRound: round.describe('Default: 10.'),
  useEvidenceGap: flag.describe('Lists what is missing for each disease of the differential.'),
  egStartRound: round.describe('Default: 10.'),
  useEarlyEvidenceGap: flag.describe('Lists general gaps early on.'),
  earlyEgStartRound: round.describe('The first question that they guide. Default: 3.'),
  useDialogForKb: flag.describe('The graph agent reads the dialogue, and no summary.'),
  useDialogForMerge: flag.describe('The same for the merging agent.'),
  useDialogForEvidenceGap: flag.describe('The same for the gap agent.'),
  unstructuredMode: flag.describe('As `--unstructured`.'),
  agentModels: z
    .preprocess(respelled(snakeCase), z.partialRecord(z.enum(ROLES), agentModelSchema))
    .optional()
    .describe('For each agent: `provider`, `model`, `temperature`, `max_tokens` and `endpoint`.'),
  // Consilium's own keys.
  confidentRounds: round.describe(
    'Differentials in a row that must pass the threshold with the same leader. Default: 1.',
  ),
  stopWhenSettled: z.int().min(0).optional().describe('Stop after this many answers that left the leader unchanged.'),
  stopAfterUnknown: z.int().min(0).optional().describe('Stop after this many unknown answers in a row.'),
  maxConsultations: z.int().min(0).optional().describe('How often `lean` may call specialists. Default: 3.'),
  maxReasoningLength: z
    .int()
    .min(10)
    .max(1500)
    .optional()
    .describe('Characters of each reason, where the server enforces schemas. Default: 400.'),
  maxGraphCandidates: z
    .int()
    .min(1)
    .max(10_000)
    .optional()
    .describe('Default: 10,000, or as many as fit `llm.contextTokens`.'),
});

const caseRange = z.union([z.string(), z.int().min(0)]).optional();

export const variantSchema = z.preprocess(
  respelled(camelCase),
  tuningSchema.extend({
    name: z.string().min(1).max(100).default('custom'),
    description: z.string().optional(),
    workflowType: z.enum([
      'dialog_only',
      'dialog_only_diff',
      'differential_diagnosis',
      'super_agent_specialist_kb',
      'lean',
      'oracle',
    ]),
    /** Checked for misspellings. The other keys decide which agents take part. */
    agents: z.array(z.enum(ROLES)).optional(),
    caseRange,
    numCases: caseRange,
    /** Published, and accepted for that reason: the log always holds every agent's output. */
    qualitativePrint: flag,
  }),
);

export type Variant = z.infer<typeof variantSchema>;
export type AgentModels = NonNullable<Variant['agentModels']>;

function describe(issue: z.core.$ZodIssue): string {
  const path = issue.path.map((part) => snakeCase(String(part)));
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => `unknown key ${[...path, snakeCase(key)].join('.')}`).join('; ');
  }
  const place = path.join('.') || 'the file';
  if (issue.code !== 'invalid_value') return `${place}: ${issue.message}`;
  const found = issue.input === undefined ? 'is missing' : `is ${JSON.stringify(issue.input)}`;
  return `${place} ${found}, but must be one of ${issue.values.join(', ')}`;
}

export function parseVariant(document: unknown, source: string): Variant {
  const parsed = variantSchema.safeParse(document, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw new UsageError(`${source} is not a valid variant: ${parsed.error.issues.map(describe).join('; ')}.`);
}
