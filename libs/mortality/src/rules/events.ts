import { z } from 'zod';
import type { EventOf, Step } from '#engine';
import { bedsideFieldsSchema, bedsideSchema } from './bedside/bedside';
import { readingSchema } from './bedside/critical';

const TRENDS = [
  'too few measurements',
  'rising',
  'falling',
  'stable',
  // Version 1 has these in place of rising and falling.
  'persistent elevation',
  'persistently low',
  'recent drop',
  'recent rise',
  'abnormal fluctuation',
] as const;
export type Trend = (typeof TRENDS)[number];

/** Indexed by `Finding.severity`. */
export const SEVERITIES = ['normal', 'mild', 'marked', 'severe'] as const;
export const [MILD, MARKED, SEVERE] = [1, 2, 3];

const probability = z.number().min(0).max(1);

/** How one measure stands now. Version 1 takes its last value, and averages a line and a cuff. */
const findingSchema = readingSchema.extend({
  /** What an opinion cites, such as `F3`. */
  id: z.string(),
  variable: z.string(),
  label: z.string(),
  unit: z.string(),
  /** Against the reference range. */
  direction: z.enum(['low', 'normal', 'high']),
  severity: z.int().min(0).max(SEVERE),
  /** The paper's test: at least one standard deviation from the patient's own median. */
  deviates: z.boolean(),
  trend: z.enum(TRENDS),
  /** The worst published criterion that the value meets, graded from 1 to 4. */
  criterion: z.object({ name: z.string(), scale: z.string(), grade: z.int() }).optional(),
  /** What a reader must know to read the value rightly. */
  note: z.string().optional(),
  /** What a stage of kidney injury rests on. */
  basis: z.enum(['creatinine', 'urine output', 'dialysis']).optional(),
});
export type Finding = z.infer<typeof findingSchema>;

/** One measure over the window. */
const courseSchema = z.object({
  variable: z.string(),
  label: z.string(),
  unit: z.string(),
  readings: z.int(),
  first: readingSchema,
  /** Absent where it was never abnormal. A vital sign's is the worst that was sustained. */
  worst: readingSchema.extend({ grade: z.int() }).optional(),
  last: readingSchema,
  trend: z.enum(TRENDS),
});
export type Course = z.infer<typeof courseSchema>;

const cardEntrySchema = z.object({
  variable: z.string(),
  label: z.string(),
  /** In log-odds. Positive raises the risk. */
  contribution: z.number(),
  /** These four are absent where there is no value to show. Age has only a value and a unit. */
  value: z.number().optional(),
  unit: z.string().optional(),
  trend: z.enum(TRENDS).optional(),
  finding: z.string().optional(),
  /** What in the variable's course counted, in words. From version 2, for the drivers. */
  counted: z.string().optional(),
});
export type CardEntry = z.infer<typeof cardEntrySchema>;

const expertEvidenceSchema = z.object({
  name: z.string(),
  risk: probability,
  embedding: z.array(z.number()),
  /** The largest contributions first. */
  card: z.array(cardEntrySchema),
});
export type ExpertEvidence = z.infer<typeof expertEvidenceSchema>;

const evidenceSchema = z.object({
  /** The hour of the last observation. */
  asOfHour: z.number(),
  /** The calibrated risk from the experts alone. */
  expertsRisk: probability,
  experts: z.array(expertEvidenceSchema),
  /** The largest contributions over all experts. */
  drivers: z.array(cardEntrySchema),
  /** Each variable that is abnormal or on a card, the most severe first. */
  findings: z.array(findingSchema),
  /** The patient is intubated, so the coma scale's verbal part cannot be tested. */
  verbalUntestable: z.boolean(),
  /** Supplied, but not read by the bundle. */
  ignored: z.array(z.string()),
  /** Read by the bundle, but never measured. */
  missing: z.array(z.string()),
  // Version 1 has none of the following.
  bedside: bedsideSchema.optional(),
  courses: z.array(courseSchema).optional(),
  /** Variables that the experts read in place of one that was not measured. */
  readAs: z.record(z.string(), z.string()).optional(),
});
export type Evidence = z.infer<typeof evidenceSchema>;

const seatSchema = z.object({
  /** From 1. */
  seat: z.int().min(1),
  department: z.string(),
  title: z.string(),
  expert: z.string(),
  /** Seated whatever its score. */
  anchor: z.boolean(),
});
export type Seat = z.infer<typeof seatSchema>;

const departmentScoreSchema = z.object({
  department: z.string(),
  /** The sum of the three parts below, each already weighted. */
  score: z.number(),
  abnormal: z.number(),
  important: z.number(),
  cue: z.number(),
});
export type DepartmentScore = z.infer<typeof departmentScoreSchema>;

const assignmentSchema = z.object({
  /** Empty where the panel was not convened. */
  seats: z.array(seatSchema),
  /** Every department, the highest first. */
  scores: z.array(departmentScoreSchema),
  /** The ids of severe findings that no seated department owns. */
  unowned: z.array(z.string()),
});
export type Assignment = z.infer<typeof assignmentSchema>;

const retrievalSchema = z.object({
  seat: z.int(),
  query: z.string(),
  /** Best first. `text` is what the doctor was shown, which may be an excerpt. */
  passages: z.array(z.object({ id: z.string(), title: z.string(), source: z.string(), text: z.string() })),
});
export type Retrieval = z.infer<typeof retrievalSchema>;

/** What a language model adds to its reason or its report, from version 2 on. */
const remarksShape = {
  /** Why the experts' risk may be wrong. */
  doubt: z.string().optional(),
  /** What to check next. */
  check: z.string().optional(),
  /** The numbers and citations in its texts that it was not shown, as it wrote them. The texts mark each. */
  unsupported: z.array(z.string()).optional(),
};

const opinionSchema = z.object({
  seat: z.int(),
  /** 0 for the first opinions. */
  round: z.int().min(0),
  /** The name of a risk band. */
  vote: z.string(),
  /** The doctor's own estimate, or else the mortality observed in the band that it voted for. */
  probability,
  /** 1 hesitant, 2 moderate, 3 firm. */
  confidence: z.int().min(1).max(3),
  /** From round 1: the answer to the leader's last verdict. */
  stance: z.enum(['agree', 'disagree']).optional(),
  mechanisms: z.array(z.string()),
  reason: z.string(),
  /** The ids of findings and passages. */
  citations: z.array(z.string()),
  /** What the doctor cited although it was shown no such thing. */
  unknownCitations: z.array(z.string()),
  ...remarksShape,
});
export type Opinion = z.infer<typeof opinionSchema>;

/** A doctor gave no usable answer. */
const abstentionSchema = z.object({
  seat: z.int(),
  round: z.int().min(0),
  cause: z.string(),
  /** It has left the panel. Otherwise it is asked once more. */
  final: z.boolean(),
});
export type Abstention = z.infer<typeof abstentionSchema>;

/** An answer that holds something unsupported, for which the model is asked again. */
const questionedSchema = z.object({
  step: z.string(),
  answer: z.unknown(),
  passagesKept: z.int().min(0),
  unsupported: z.array(z.string()),
});
export type Questioned = z.infer<typeof questionedSchema>;

/** The leader's report on one round, and the compact state that travels to the next. */
const residualSchema = z.object({
  round: z.int().min(0),
  verdict: z.string(),
  report: z.string(),
  /** The confidence-weighted share of the panel that holds the verdict. */
  agreement: probability,
  consensus: z.enum(['strong', 'moderate', 'weak']),
  mechanisms: z.array(z.string()),
  /** The seats whose vote is not the verdict. This is the residual. */
  dissenters: z.array(z.int()),
  /** Why no further round follows. Absent where one does. */
  stop: z.enum(['unanimous', 'weak dissent', 'leader', 'no vote moved', 'round limit', 'token budget']).optional(),
  ...remarksShape,
  /** Why the leader gave no usable answer. The verdict is then the median vote, and its last report stands. */
  abstention: z.string().optional(),
});
export type Residual = z.infer<typeof residualSchema>;

const finalReportSchema = z.object({
  /** Null where no panel sat. */
  verdict: z.string().nullable(),
  /** The panel's own probability of death. It is scored by itself, and is not the fused risk. */
  probability: probability.nullable(),
  /** The text that fusion embeds. */
  text: z.string(),
  rounds: z.int().min(0),
});
export type FinalReport = z.infer<typeof finalReportSchema>;

/** The public result. Fields may be added, and none renamed. */
export const predictionSchema = z.object({
  caseId: z.string(),
  patientId: z.string().optional(),
  encounterId: z.string().optional(),
  deliberationId: z.string(),
  status: z.literal('completed'),
  risk: probability,
  /** `panel` only in the zero-shot and few-shot baselines, where a language model gives the number. */
  riskSource: z.enum(['experts+report', 'experts', 'panel']),
  riskBand: z.string(),
  expertsRisk: probability,
  asOfHour: z.number(),
  bundle: z.string(),
  panel: z.string(),
  panelVerdict: z.string().nullable(),
  discordant: z.boolean(),
  experts: z.record(z.string(), probability),
  departments: z.array(z.string()),
  rounds: z.int().min(0),
  tokens: z.object({ prompt: z.number(), completion: z.number() }),
  report: z.string(),
  warnings: z.array(z.string()),
  // Version 1 has none of the following.
  fromHour: z.number().optional(),
  unreadHours: z.number().optional(),
  validation: z.string().optional().describe('How far the risk at this hour of a stay was validated.'),
  ...bedsideFieldsSchema.partial().shape,
});
export type Prediction = z.infer<typeof predictionSchema>;
export type Outcome = Pick<Prediction, 'risk' | 'riskSource' | 'discordant'>;

export const CASE_SUBMITTED = 'case.submitted';

export const eventSchemas = {
  'evidence.built': evidenceSchema,
  'department.assigned': assignmentSchema,
  'knowledge.retrieved': retrievalSchema,
  'answer.questioned': questionedSchema,
  'opinion.produced': opinionSchema,
  'opinion.withheld': abstentionSchema,
  'residual.computed': residualSchema,
  'report.finalized': finalReportSchema,
  'report.embedded': z.object({ vector: z.array(z.number()) }),
  'prediction.fused': predictionSchema,
};

export type MortalityEvent = EventOf<typeof eventSchemas>;
export type MortalityStep = Step<MortalityEvent>;
