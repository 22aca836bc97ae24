import { join } from 'node:path';
import { z } from 'zod';
import {
  auprc,
  auroc,
  bootstrap,
  brier,
  calibrationError,
  calibrationOf,
  mean,
  minPrecisionRecall,
  type Bounded,
} from '#evaluation/pure';
import { readJson } from '../bundle/json-file';
import { formatVersionSchema } from '../bundle/manifest';
import { rounded } from '../maths';

export const FIGURES_FILE = 'figures.json';

/** Null where it is undefined, as AUROC is for stays without a death. */
const figure = z.number().nullable();
const interval = z.tuple([figure, figure]);
/** A figure, then the ends of its 95% interval. */
const bounded = z.tuple([figure, figure, figure]);
const count = z.object({ stays: z.number(), deaths: z.number() });

const scoreSchema = count.extend({
  name: z.string(),
  auroc: figure,
  auprc: figure,
  minPrecisionRecall: figure,
  brier: figure,
  calibrationError: figure,
  meanRisk: figure,
  /** 95% bootstrap intervals. */
  intervals: z.object({ auroc: interval, auprc: interval }).optional(),
  /** Calibration in the large, and the calibration slope. */
  line: z.object({ intercept: bounded, slope: bounded }).optional(),
});

const measurementSchema = z.object({
  models: z.array(scoreSchema),
  scenarios: z.array(scoreSchema),
  subgroups: z.array(scoreSchema),
});

const habitSchema = z.object({
  variable: z.string(),
  ventilatedOnly: z.boolean(),
  shareMeasured: z.number(),
  mortalityWith: figure,
  mortalityWithout: figure,
  /** The value that was added to stays without one, and how their mean risk moved. */
  added: z.number(),
  shift: z.number(),
});

const probeSchema = z.object({ variable: z.string(), value: z.number() });

/** Changes are in log-odds. */
const sanitySchema = z.object({
  worsened: z.array(probeSchema.extend({ stays: z.number(), falls: z.number(), least: z.number() })),
  lethal: z.array(probeSchema.extend({ rise: z.number() })),
});

const headFiguresSchema = z.object({
  id: z.string(),
  /** How much of the network's correction is kept. */
  share: z.number(),
  outOfFold: z.array(scoreSchema),
  test: z.array(scoreSchema),
  /** Of the lethal probes, with the panel and this head. Only a panel without a language model is probed. */
  leastLethalRise: z.number().optional(),
});

const recalibrationSchema = z.object({
  /** The id of the bundle that was copied. */
  from: z.string(),
  folds: z.number(),
  slope: z.number(),
  intercept: z.number(),
  /** The risk as it was, and then the recalibrated one out of fold. */
  scores: z.array(scoreSchema.extend({ observedOverExpected: bounded, slope: bounded })),
  brierChange: bounded,
});

/** Everything that the model card says, so that it can be written again when a head is added. */
const figuresSchema = z.object({
  formatVersion: formatVersionSchema,
  notes: z.string(),
  seed: z.number(),
  device: z.string(),
  folds: z.number(),
  graded: z.boolean(),
  augmented: z.boolean(),
  parts: z.object({ experts: count, fusion: count, test: count }),
  /** The share of training stays with a measurement in the window's last four hours. */
  wholeStays: z.number(),
  neutralised: z.array(z.string()),
  unreadWhenVentilated: z.array(z.string()),
  outOfFold: measurementSchema,
  test: measurementSchema.optional(),
  habits: z.array(habitSchema),
  /** Bundles of format 1 were not probed. */
  sanity: sanitySchema.optional(),
  heads: z.array(headFiguresSchema),
  recalibration: recalibrationSchema.optional(),
});

export type Score = z.infer<typeof scoreSchema>;
export type Measurement = z.infer<typeof measurementSchema>;
export type Habit = z.infer<typeof habitSchema>;
export type Sanity = z.infer<typeof sanitySchema>;
export type Recalibration = z.infer<typeof recalibrationSchema>;
export type Figures = z.infer<typeof figuresSchema>;

export function readFigures(folder: string): Promise<Figures> {
  return readJson(join(folder, FIGURES_FILE), figuresSchema);
}

const RESAMPLES = 200;

export const figureOf = (value: number): number | null => (Number.isFinite(value) ? rounded(value, 4) : null);

export function boundedOf({ value, low, high }: Bounded): z.infer<typeof bounded> {
  return [figureOf(value), figureOf(low), figureOf(high)];
}

export function countOf(died: readonly boolean[]): z.infer<typeof count> {
  return { stays: died.length, deaths: died.filter(Boolean).length };
}

export function scoreOf(name: string, died: readonly boolean[], risks: readonly number[]): Score {
  return {
    name,
    ...countOf(died),
    auroc: figureOf(auroc(died, risks)),
    auprc: figureOf(auprc(died, risks)),
    minPrecisionRecall: figureOf(minPrecisionRecall(died, risks)),
    brier: figureOf(brier(died, risks)),
    calibrationError: figureOf(calibrationError(died, risks)),
    meanRisk: figureOf(mean(risks)),
  };
}

export function scoreWithIntervals(name: string, died: readonly boolean[], risks: readonly number[]): Score {
  const intervalOf = (statistic: typeof auroc): z.infer<typeof interval> => {
    const ofRows = (rows: readonly number[]): number =>
      statistic(
        rows.map((row) => died[row]!),
        rows.map((row) => risks[row]!),
      );
    const { low, high } = bootstrap([...died.keys()], ofRows, { resamples: RESAMPLES });
    return [figureOf(low), figureOf(high)];
  };
  const { intercept, slope } = calibrationOf(risks.map((risk, row) => ({ risk, died: died[row]!, patient: `${row}` })));
  return {
    ...scoreOf(name, died, risks),
    intervals: { auroc: intervalOf(auroc), auprc: intervalOf(auprc) },
    line: { intercept: boundedOf(intercept), slope: boundedOf(slope) },
  };
}
