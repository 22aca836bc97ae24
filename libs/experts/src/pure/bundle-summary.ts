import { z } from 'zod';

const riskBandSchema = z.object({
  name: z.enum(['low', 'medium', 'high']),
  /** The band holds risks from here up to the next band's `from`. */
  from: z.number(),
  /** Out-of-fold training stays in the band, and the share of them who died (null for an empty band). */
  stays: z.number(),
  observedMortality: z.number().nullable(),
});

/** The out-of-fold training stays whose risk lay from `from` up to `to`, and the share of them who died. */
const observedRateSchema = z.object({ from: z.number(), to: z.number(), stays: z.number(), mortality: z.number() });

const headSummarySchema = z.object({
  id: z.string().regex(/^[0-9a-f]+$/),
  /** Who wrote the reports that it was fitted on: `rules`, or a language model's name. */
  panel: z.string(),
  /** The workflow's name for the settings that shaped those reports. */
  variant: z.string(),
  /** The text encoder that embedded them. */
  encoder: z.string(),
  experts: z.array(z.string()),
  fields: z.array(z.string()),
  stays: z.number(),
});

/** What a deliberation pins as `bundle`: all that a workflow knows of the models. */
export const bundleSummarySchema = z.object({
  /** A digest of everything that affects a result. */
  id: z.string(),
  /** A digest of the same without the report-aware heads. */
  expertsId: z.string(),
  /** The training data, in a few words. */
  name: z.string(),
  recipe: z.string(),
  /** `adacare`, `mcgru` and `retain`, then any further experts. `percentiles` are of its out-of-fold risks. */
  experts: z.array(z.object({ name: z.string(), percentiles: z.object({ p40: z.number(), p70: z.number() }) })),
  variables: z.array(z.string()),
  /** For each variable, the share of training stays in which it was measured. */
  measuredShare: z.record(z.string(), z.number()).optional(),
  prevalence: z.number(),
  /** Ascending. */
  bands: z.array(riskBandSchema).length(3),
  heads: z.array(headSummarySchema),
  /** Each variable's median last value among the training stays. */
  medians: z.record(z.string(), z.object({ survivors: z.number(), deceased: z.number() })),
  // Bundles of format 1 have neither of the following.
  /** Ascending, and covering all risks. Finer than the bands. */
  observed: z.array(observedRateSchema).optional(),
  /** For each level that the experts read, the range of all but the outermost thousandth of training values a side. */
  ranges: z.record(z.string(), z.object({ low: z.number(), high: z.number() })).optional(),
});

export type RiskBand = z.infer<typeof riskBandSchema>;
export type ObservedRate = z.infer<typeof observedRateSchema>;
export type HeadSummary = z.infer<typeof headSummarySchema>;
export type BundleSummary = z.infer<typeof bundleSummarySchema>;

/** What must be the same in fitting and in use for a head to be valid. */
export type HeadIdentity = Pick<HeadSummary, 'panel' | 'variant' | 'encoder'>;

export function findHead(bundle: Pick<BundleSummary, 'heads'>, wanted: HeadIdentity): HeadSummary | undefined {
  return bundle.heads.find(
    (head) => head.panel === wanted.panel && head.variant === wanted.variant && head.encoder === wanted.encoder,
  );
}

export function bandAt<Band extends Pick<RiskBand, 'from'>>(bands: readonly Band[], risk: number): Band {
  return bands.reduce((found, band) => (risk >= band.from ? band : found));
}

/** How many died of the training stays that were given about this risk. */
export function observedNear({ observed }: Pick<BundleSummary, 'observed'>, risk: number): ObservedRate | undefined {
  return observed?.findLast(({ from }) => risk >= from);
}
