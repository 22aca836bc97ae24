import { z } from 'zod';
import { WINDOW_HOURS } from '#ehr/pure';
import type { Coverage } from '../features/encoder';
import { dot, linearSolver, rounded, sigmoid } from '../maths';

function termsOf({ hours, lacking }: Coverage): number[] {
  const shortness = Math.log(WINDOW_HOURS / hours) / Math.log(WINDOW_HOURS);
  return [1, shortness, shortness ** 2, lacking, lacking ** 2, shortness * lacking];
}

const TERMS = termsOf({ hours: WINDOW_HOURS, lacking: 0 }).length;
const coefficients = z.array(z.number()).length(TERMS);

/** Platt scaling whose slope and intercept vary smoothly with how much of a whole record the stay has. */
export const calibrationSchema = z.object({ slope: coefficients, intercept: coefficients });
export type Calibration = z.infer<typeof calibrationSchema>;

/** Calibrated log-odds are `slope * raw + intercept`. */
export interface Line {
  readonly slope: number;
  readonly intercept: number;
}

/** Keeps a model that learned next to nothing from being turned upside down. */
const LEAST_SLOPE = 0.05;

export function lineFor(calibration: Calibration, coverage: Coverage): Line {
  const terms = termsOf(coverage);
  return { slope: Math.max(LEAST_SLOPE, dot(calibration.slope, terms)), intercept: dot(calibration.intercept, terms) };
}

export interface CalibrationPoint {
  readonly logOdds: number;
  readonly coverage: Coverage;
  readonly died: boolean;
}

/** Pulls each coefficient towards "no change", which is all that holds it where the data say nothing. */
const PRIOR_PRECISION = 1;
const MOST_STEPS = 100;

/** Logistic regression by Newton's method, with steps of bounded length. */
export function fitCalibration(points: readonly CalibrationPoint[]): Calibration {
  const rows = points.map(({ logOdds, coverage }) => {
    const terms = termsOf(coverage);
    return [...terms.map((term) => term * logOdds), ...terms];
  });
  const prior = Float64Array.from({ length: 2 * TERMS }, (_, index) => Number(index === 0));
  let weights = prior;
  for (let step = 0; step < MOST_STEPS; step++) {
    const gradient = weights.map((weight, index) => PRIOR_PRECISION * (weight - prior[index]!));
    const hessian = Array.from(prior, (_, i) => prior.map((_, j) => (i === j ? PRIOR_PRECISION : 0)));
    rows.forEach((row, index) => {
      const risk = sigmoid(dot(row, weights));
      row.forEach((term, i) => {
        gradient[i]! += term * (risk - Number(points[index]!.died));
        for (let j = 0; j < row.length; j++) hessian[i]![j]! += term * row[j]! * risk * (1 - risk);
      });
    });
    const change = linearSolver(hessian)(gradient);
    const length = Math.hypot(...change);
    weights = weights.map((weight, index) => weight - change[index]! / Math.max(1, 2 * length));
    if (length < 1e-6) break;
  }
  const fitted = Array.from(weights, (weight) => rounded(weight, 6));
  return { slope: fitted.slice(0, TERMS), intercept: fitted.slice(TERMS) };
}
