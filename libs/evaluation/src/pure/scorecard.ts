import { resampleCounts, toEstimate, type Estimate, type Resampling } from './bootstrap';
import { brier, calibrationBins, calibrationError, type CalibrationBin } from './calibration';
import { netBenefit } from './decision-curve';
import { Ranking } from './discrimination';
import { assertPaired, type Labels } from './samples';

export const METRICS = ['auprc', 'auroc', 'minPrecisionRecall', 'brier', 'calibrationError'] as const;
export type Metric = (typeof METRICS)[number];
export type Scorecard = Readonly<Record<Metric, Estimate>>;

export type CurvePoint = readonly [x: number, y: number];

export interface Curves {
  /** False positive rate, then sensitivity. */
  readonly roc: readonly CurvePoint[];
  /** Recall, then precision. */
  readonly precisionRecall: readonly CurvePoint[];
  readonly calibration: readonly CalibrationBin[];
  /** Threshold, then net benefit. */
  readonly decision: readonly CurvePoint[];
}

type Values = Record<Metric, number>;

const CURVE_POINTS = 250;
const DECISION_THRESHOLDS = Array.from({ length: 80 }, (_, index) => (index + 1) / 100);

function byMetric<Value>(valueOf: (metric: Metric) => Value): Record<Metric, Value> {
  return Object.fromEntries(METRICS.map((metric) => [metric, valueOf(metric)])) as Record<Metric, Value>;
}

function scorer(labels: Labels, risks: ArrayLike<number>): (counts?: Int32Array) => Values {
  const [outcomes, scores] = [Float64Array.from(labels, Number), Float64Array.from(risks)];
  const ranking = new Ranking(outcomes, scores);
  return (counts) => ({
    ...ranking.discrimination(counts),
    brier: brier(outcomes, scores, counts),
    calibrationError: calibrationError(outcomes, scores, counts),
  });
}

function estimated(size: number, score: (counts?: Int32Array) => Values, options?: Resampling): Scorecard {
  const whole = score();
  const resampled = Array.from(resampleCounts(size, options), (counts) => score(counts));
  return byMetric((metric) =>
    toEstimate(
      whole[metric],
      resampled.map((values) => values[metric]),
    ),
  );
}

/** Every metric of one set of risks, each with its bootstrap interval. */
export function scorecard(labels: Labels, risks: ArrayLike<number>, options?: Resampling): Scorecard {
  return estimated(labels.length, scorer(labels, risks), options);
}

/** `risks` less `baseline` on the same cases. Both see each resample, so what they share cancels out. */
export function pairedDifference(
  labels: Labels,
  risks: ArrayLike<number>,
  baseline: ArrayLike<number>,
  options?: Resampling,
): Scorecard {
  assertPaired(risks, baseline);
  const [first, second] = [scorer(labels, risks), scorer(labels, baseline)];
  const difference = (counts?: Int32Array): Values => {
    const [a, b] = [first(counts), second(counts)];
    return byMetric((metric) => a[metric] - b[metric]);
  };
  return estimated(labels.length, difference, options);
}

export function decisionCurve(labels: Labels, risks: ArrayLike<number>): CurvePoint[] {
  return DECISION_THRESHOLDS.map((threshold) => [threshold, netBenefit(labels, risks, threshold)]);
}

/** For drawing: long curves are thinned, and the metrics are not computed from them. */
export function curvesOf(labels: Labels, risks: ArrayLike<number>): Curves {
  const all = new Ranking(labels, risks).points();
  const { truePositives: positives = 0, falsePositives: negatives = 0 } = all.at(-1) ?? {};
  const stride = Math.ceil(all.length / CURVE_POINTS);
  const points = positives * negatives === 0 ? [] : all.filter((_, index) => (all.length - 1 - index) % stride === 0);
  return {
    roc: [
      [0, 0],
      ...points.map(({ truePositives, falsePositives }): CurvePoint => [
        falsePositives / negatives,
        truePositives / positives,
      ]),
    ],
    precisionRecall: points.map(({ truePositives, falsePositives }) => [
      truePositives / positives,
      truePositives / (truePositives + falsePositives),
    ]),
    calibration: calibrationBins(labels, risks),
    decision: decisionCurve(labels, risks),
  };
}
