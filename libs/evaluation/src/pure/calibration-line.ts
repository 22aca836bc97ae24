import { clusteredVariance, type Patients } from './clusters';
import { assertPaired, UNDEFINED_FIGURE, Z, type Bounded, type Labels } from './samples';

/** The log-odds of death are `intercept + slope * logit(risk)`. */
export interface CalibrationLine {
  readonly intercept: number;
  readonly slope: number;
}

/** A risk of 0 or 1 has no log-odds, and is taken as this far from it. */
const NEAREST_CERTAINTY = 1e-6;
const MOST_STEPS = 200;
const TOLERANCE = 1e-10;
/** In log-odds. A full Newton step overshoots where the risks are far off. */
const LONGEST_STEP = 1;

export interface LineOptions {
  /** `one` fits the intercept alone. Default: `free`. */
  readonly slopeIs?: 'free' | 'one';
  /** Log-odds that each case gets besides the line's, and that the fit leaves as they are. */
  readonly offsets?: ArrayLike<number>;
}

interface Fit extends CalibrationLine {
  /** Each case's share in the error of the last coefficient that was free. */
  readonly influence: Float64Array;
}

function logOddsOf(risk: number): number {
  const bounded = Math.min(1 - NEAREST_CERTAINTY, Math.max(NEAREST_CERTAINTY, risk));
  return Math.log(bounded / (1 - bounded));
}

/** Logistic regression by Newton's method. Undefined where the likelihood has no maximum, as when no case died. */
function fit(
  labels: Labels,
  risks: ArrayLike<number>,
  { slopeIs = 'free', offsets }: LineOptions = {},
): Fit | undefined {
  assertPaired(labels, risks);
  const logOdds = Float64Array.from(risks, logOddsOf);
  const residuals = new Float64Array(logOdds.length);
  if (offsets) assertPaired(labels, offsets);
  const hasMaximum = slopeIs === 'free' ? overlap(labels, logOdds) : new Set(Array.from(labels, Number)).size > 1;
  if (!hasMaximum) return undefined;
  // From a level line every case has weight, however extreme its risk.
  let [intercept, slope] = [0, Number(slopeIs === 'one')];
  for (let step = 0; step < MOST_STEPS; step++) {
    let [weight, first, second, excess, tilt] = [0, 0, 0, 0, 0];
    logOdds.forEach((x, index) => {
      const fitted = 1 / (1 + Math.exp(-intercept - slope * x - (offsets?.[index] ?? 0)));
      const variance = fitted * (1 - fitted);
      residuals[index] = Number(labels[index]) - fitted;
      weight += variance;
      first += variance * x;
      second += variance * x * x;
      excess += residuals[index];
      tilt += residuals[index] * x;
    });
    const centre = first / weight;
    const spread = second - first * centre;
    const slopeStep = slopeIs === 'free' ? (tilt - centre * excess) / spread : 0;
    const interceptStep = excess / weight - centre * slopeStep;
    const length = Math.hypot(interceptStep, slopeStep);
    if (!Number.isFinite(length)) return undefined;
    if (length < TOLERANCE) {
      const leverage = (index: number): number =>
        slopeIs === 'free' ? (logOdds[index]! - centre) / spread : 1 / weight;
      return { intercept, slope, influence: residuals.map((residual, index) => residual * leverage(index)) };
    }
    const share = Math.min(1, LONGEST_STEP / length);
    intercept += share * interceptStep;
    slope += share * slopeStep;
  }
  return undefined;
}

/** False where some threshold parts the deaths from the survivors, so that the best slope is infinite. */
function overlap(labels: Labels, scores: Float64Array): boolean {
  const [lowest, highest] = [
    [Infinity, Infinity],
    [-Infinity, -Infinity],
  ];
  scores.forEach((score, index) => {
    const outcome = Number(labels[index]);
    lowest[outcome] = Math.min(lowest[outcome]!, score);
    highest[outcome] = Math.max(highest[outcome]!, score);
  });
  return lowest[0]! < highest[1]! && lowest[1]! < highest[0]!;
}

function withInterval(value: number, { influence }: Fit, patients?: Patients): Bounded {
  const margin = Z * Math.sqrt(clusteredVariance(influence, patients));
  return { value, low: value - margin, high: value + margin };
}

/** The line that recalibrates these risks. NaN where there is none. */
export function calibrationLine(labels: Labels, risks: ArrayLike<number>, options?: LineOptions): CalibrationLine {
  const { intercept = NaN, slope = NaN } = fit(labels, risks, options) ?? {};
  return { intercept, slope };
}

/** 1 is right. Under 1, the risks are too extreme at both ends. */
export function calibrationSlope(labels: Labels, risks: ArrayLike<number>, patients?: Patients): Bounded {
  const line = fit(labels, risks);
  return line ? withInterval(line.slope, line, patients) : UNDEFINED_FIGURE;
}

/** Calibration in the large: the intercept with the slope held at 1. 0 is right. Under 0, the risks are too high. */
export function calibrationIntercept(labels: Labels, risks: ArrayLike<number>, patients?: Patients): Bounded {
  const line = fit(labels, risks, { slopeIs: 'one' });
  return line ? withInterval(line.intercept, line, patients) : UNDEFINED_FIGURE;
}
