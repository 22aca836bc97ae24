import { assertPaired, type Labels } from './samples';

export interface CalibrationBin {
  readonly count: number;
  /** The mean risk. */
  readonly predicted: number;
  /** The share of positives. */
  readonly observed: number;
}

const BINS = 10;

/** `counts` says how often a bootstrap drew each case. */
export function brier(labels: Labels, risks: ArrayLike<number>, counts?: ArrayLike<number>): number {
  assertPaired(labels, risks);
  let [sum, total] = [0, 0];
  for (let index = 0; index < risks.length; index++) {
    const count = counts ? counts[index]! : 1;
    sum += count * (risks[index]! - Number(labels[index])) ** 2;
    total += count;
  }
  return sum / total;
}

/** Ten bins of equal width, closed on the right as in scikit-learn. Empty bins are left out. */
export function calibrationBins(
  labels: Labels,
  risks: ArrayLike<number>,
  counts?: ArrayLike<number>,
): CalibrationBin[] {
  assertPaired(labels, risks);
  const sums = Array.from({ length: BINS }, () => ({ count: 0, risk: 0, positives: 0 }));
  for (let index = 0; index < risks.length; index++) {
    const count = counts ? counts[index]! : 1;
    const bin = sums[Math.min(BINS - 1, Math.max(0, Math.ceil(risks[index]! * BINS) - 1))]!;
    bin.count += count;
    bin.risk += count * risks[index]!;
    bin.positives += count * Number(labels[index]);
  }
  return sums
    .filter(({ count }) => count > 0)
    .map(({ count, risk, positives }) => ({ count, predicted: risk / count, observed: positives / count }));
}

/** Expected calibration error: the gap between risk and outcome in each bin, weighted by the bin's cases. */
export function calibrationError(labels: Labels, risks: ArrayLike<number>, counts?: ArrayLike<number>): number {
  const bins = calibrationBins(labels, risks, counts);
  const gaps = bins.reduce((sum, bin) => sum + bin.count * Math.abs(bin.predicted - bin.observed), 0);
  return gaps / bins.reduce((sum, bin) => sum + bin.count, 0);
}
