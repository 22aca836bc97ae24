import { z } from 'zod';
import { BENCHMARK_VARIABLES } from '#experts/pure';
import { corporaSchema } from '#knowledge/pure';
import { limitsSchema } from './bedside/limits';
import { CRITERIA, CRITERIA_1, criterionSchema } from './definitions/criteria';
import { DEPARTMENTS, departmentSchema, PAPER_DEPARTMENTS } from './definitions/departments';
import { listOf, variableNameSchema } from './definitions/names';

const NO_ANCHOR = 'none';

const share = z.number().min(0).max(1);
const weight = z.number().min(0);

const routingSchema = z.strictObject({
  abnormal: weight.default(1.4),
  important: weight.default(0.9),
  cue: weight.default(0.7),
  // One severe finding must outweigh any number of mild ones that a department can own.
  severe: weight.default(6),
  marked: weight.default(1.5),
  mild: weight.default(0.25),
  middleRisk: share.default(0.3),
  highRisk: share.default(0.6),
});

/** How the rules panel's doctors move from their experts' risks, in log-odds. */
const rulesSchema = z.strictObject({
  perGrade: weight.default(0.3),
  /** The grade that leaves the expert's risk as it is. */
  neutralGrade: z.number().min(0).max(4).default(2),
  perTrend: weight.default(0.2),
  /** An estimate this near to another band is less confident. */
  margin: weight.default(0.3),
  /** How far a doctor moves towards its colleagues in a round, by its confidence from 1 to 3. */
  yields: z.tuple([share, share, share]).default([0.5, 0.3, 0.15]),
});

export const optionsSchema = z
  .strictObject({
    method: z
      .enum(['panel', 'zero-shot', 'few-shot'])
      .default('panel')
      .describe('`panel`, or the baselines `zero-shot` and `few-shot`.'),
    convene: z
      .enum(['always', 'uncertain', 'never'])
      .default('always')
      .describe(
        "`uncertain` seats the panel only where the experts' bands differ or their risk reaches `clearlyLow`. `never` gives the experts alone.",
      ),
    clearlyLow: share.default(0.05).describe('The risk below which the panel may be passed over.'),

    experts: listOf(z.string())
      .default([])
      .describe("Empty means all of the bundle's. Seats take them in order, and start again at the first."),
    variables: listOf(variableNameSchema).default([]).describe('Only these are read. Empty means all.'),
    cardSize: z.int().min(1).max(20).default(4).describe("Contributions on an expert's card."),
    abnormal: z
      .enum(['range-or-median', 'median'])
      .default('range-or-median')
      .describe("Or `median`, the paper's test."),
    criteria: z
      .array(criterionSchema)
      .default(CRITERIA)
      .describe("The rules panel's criteria. A list given here replaces the shipped one."),
    staleHours: z.number().positive().default(12).describe('A vital sign older than this no longer counts as present.'),
    critical: limitsSchema.describe("A site's own critical limits."),

    seats: z.int().min(1).max(12).default(3).describe('The number of doctors.'),
    departments: listOf(departmentSchema)
      .prefault(DEPARTMENTS.map(({ name }) => name))
      .describe('Those that can be seated.'),
    anchor: z.string().default('hemodynamic').describe('The department that always sits. `none` seats by score alone.'),
    assignDepartments: z.boolean().default(true).describe('False seats general doctors.'),
    routing: routingSchema
      .prefault({})
      .describe(
        "The weights of a department's score, `abnormal`, `important`, `cue`, `severe`, `marked` and `mild`, and the cue's `middleRisk` and `highRisk`.",
      ),

    corpora: corporaSchema.describe('Those to search. Empty means all.'),
    passages: z.int().min(0).max(20).default(3).describe('For each doctor. 0 retrieves nothing.'),
    departmentQueries: z.boolean().default(true).describe("False searches without the department's focus."),

    promptStyle: z
      .enum(['lean', 'paper'])
      .default('lean')
      .describe(
        '`paper` shows the record, whole passages and training medians, votes high or low at 0.5, and asks for a final probability.',
      ),
    deliberation: z
      .enum(['residual', 'full'])
      .default('residual')
      .describe('`full` hands every earlier word to each round.'),
    stopRule: z
      .enum(['residual', 'leader'])
      .default('residual')
      .describe('With `leader`, one round always runs, and then the leader decides.'),
    maxRound: z.int().min(0).max(10).default(3).describe('The most rounds of revision.'),
    rules: rulesSchema
      .prefault({})
      .describe("How the rules panel's doctors move: `perGrade`, `neutralGrade`, `perTrend`, `margin` and `yields`."),

    examples: z
      .array(z.string().min(1))
      .default([])
      .describe(
        'For few-shot: labelled stays, as text. Never a path, since a fork over HTTP may set any of these keys.',
      ),
  })
  .superRefine((settings, context) => {
    const complain = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    const names = settings.departments.map(({ name }) => name);
    if (new Set(names).size < names.length) complain('departments', 'names a department twice');
    if (!settings.assignDepartments) return;
    if (settings.seats > names.length) complain('seats', `there are only ${names.length} departments to seat`);
    if (settings.anchor !== NO_ANCHOR && !names.includes(settings.anchor)) {
      complain('anchor', `must be "${NO_ANCHOR}" or one of the departments: ${names.join(', ')}`);
    }
  });

export type MortalityOptions = z.infer<typeof optionsSchema>;

/** Intake reads an intubated verbal response as a variable of its own. */
const PAPER_VARIABLES = [...BENCHMARK_VARIABLES, 'gcs_verbal_untestable'];

const paper = {
  experts: ['adacare', 'mcgru', 'retain'],
  variables: PAPER_VARIABLES,
  cardSize: 3,
  abnormal: 'median',
  criteria: CRITERIA_1,
  departments: PAPER_DEPARTMENTS.map(({ name }) => name),
  anchor: 'critical_care_hemodynamic',
  promptStyle: 'paper',
  stopRule: 'leader',
  maxRound: 3,
  $settings: { knowledge: { encoder: 'medcpt', reportEncoder: 'gatortron', method: 'dense' } },
};

const withoutPanel = { variables: PAPER_VARIABLES, convene: 'never' };

/** The paper's configuration, ablations and baselines, each as settings over the one workflow. */
export const PRESETS: Readonly<Record<string, Readonly<Record<string, unknown>>>> = {
  paper,
  'without-hem': { ...paper, experts: ['retain'] },
  'without-rd': { ...paper, deliberation: 'full' },
  'without-dr': { ...paper, departmentQueries: false },
  'without-da': { ...paper, assignDepartments: false },
  ...Object.fromEntries([2, 3, 4, 5].map((maxRound) => [`max-round-${maxRound}`, { ...paper, maxRound }])),
  adacare: { ...withoutPanel, experts: ['adacare'] },
  retain: { ...withoutPanel, experts: ['retain'] },
  'zero-shot': { variables: PAPER_VARIABLES, method: 'zero-shot' },
  'few-shot': { variables: PAPER_VARIABLES, method: 'few-shot' },
  colacare: { ...paper, assignDepartments: false, departmentQueries: false, deliberation: 'full' },
};
