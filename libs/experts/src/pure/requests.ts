import { z } from 'zod';
import type { ClinicalCase } from '#ehr/pure';

/** Asks a bundle's experts about one stay. */
export interface ExpertsRequest {
  readonly kind: 'experts';
  /** The bundle's `expertsId`. It stays the same when a head is added, so a fork can reuse the result. */
  readonly models: string;
  /** Only these experts run and are blended. Default: all. */
  readonly experts?: readonly string[];
  /** The experts see only these of the case's variables, beside its profile. Default: all. */
  readonly variables?: readonly string[];
  /** The answer is the `risk` alone. Attributions are most of an assessment's cost. */
  readonly riskOnly?: true;
  readonly attachment: Pick<ClinicalCase, 'profile' | 'observations'>;
}

/** The attribution of how often things were tested, apart from what the tests found. Bundles of format 1 have none. */
export const TESTING = 'testing';

const probability = z.number().min(0).max(1);
export const sideSchema = z.enum(['low', 'high']);

/**
 * What in a variable's course counted most. Under a positive attribution, the variable lay on that side of its best
 * range. Under a negative one, it did so less than in the typical training stay, or not at all.
 */
const countedSchema = z.object({
  side: sideSchema,
  summary: z.enum(['first', 'worst', 'sustained', 'latest', 'worsening']),
});

const dangerSchema = z.object({
  variable: z.string(),
  side: sideSchema,
  /** The latest level: for a vital sign, the median of its last three hourly means. */
  value: z.number(),
  logOdds: z.number(),
});

const explainedRiskSchema = z.object({
  /** The calibrated probability of death in hospital. */
  risk: probability,
  /** The risk with every variable withheld, and with typical testing where that has an attribution. */
  baseline: probability,
  /**
   * Shapley values in log-odds, which add up to logit(risk) - logit(baseline). There is one for each variable
   * that the experts read in this stay, and for `age`, `sex` and `care_unit` where they are known, and `TESTING`.
   */
  attributions: z.record(z.string(), z.number()),
});

const expertOutputSchema = explainedRiskSchema.extend({
  /** The network's last hidden layer. Empty for an expert that has none. */
  embedding: z.array(z.number()),
});

/** The top-level risk is that of the experts-only head. */
export const expertsResultSchema = explainedRiskSchema.extend({
  experts: z.record(z.string(), expertOutputSchema),
  /** Measured variables that the experts did not read: the bundle lacks them, or never saw them in such a stay. */
  unread: z.array(z.string()),
  // Bundles of format 1 give none of the following.
  /** By variable. One without a best range, such as weight, has no entry. */
  counted: z.record(z.string(), countedSchema).optional(),
  /** What the bundle's stated prior added for values near a lethal one. Every risk and attribution includes it. */
  danger: z.array(dangerSchema).optional(),
  /** Variables that stood in for one that the stay lacks: `{ hemoglobin: 'hematocrit' }`. All else names the first. */
  readAs: z.record(z.string(), z.string()).optional(),
});

export type Side = z.infer<typeof sideSchema>;
export type Counted = z.infer<typeof countedSchema>;
export type Danger = z.infer<typeof dangerSchema>;
export type ExplainedRisk = z.infer<typeof explainedRiskSchema>;
export type ExpertsResult = z.infer<typeof expertsResultSchema>;

/** What a report-aware head reads. */
export interface FusionInput {
  /** The experts-only risk, and each expert's own. */
  readonly experts: {
    readonly risk: number;
    readonly experts: Readonly<Record<string, { readonly risk: number; readonly embedding: readonly number[] }>>;
  };
  /** The report's structured fields (verdict, votes, consensus) as numbers, by name. */
  readonly fields: Readonly<Record<string, number>>;
  readonly reportEmbedding: readonly number[];
}

export interface FusionRequest {
  readonly kind: 'fusion';
  /** The `id` of one of the pinned bundle's heads. */
  readonly head: string;
  readonly attachment: FusionInput;
}

export interface FusionResult {
  readonly risk: number;
}
