// simple-statistics has none of this library's tests or curves, and throws on an empty sample. Its mean differs in the
// last digits on nine samples in ten, which would change published figures. `statistics.spec.ts` checks ours.

/** True or 1 for a positive. */
export type Labels = ArrayLike<boolean | number>;

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** A figure with its 95% interval. All three are NaN where it is undefined. */
export interface Bounded extends Interval {
  readonly value: number;
}

export const UNDEFINED_FIGURE: Bounded = { value: NaN, low: NaN, high: NaN };

/** The 97.5th percentile of the standard normal distribution. */
export const Z = 1.959963984540054;

/** Columns of different lengths, or a NaN, would give a figure that looks sound and is not. */
export function assertPaired(first: ArrayLike<unknown>, second: ArrayLike<unknown>): void {
  if (first.length !== second.length) {
    throw new RangeError(`paired columns have ${first.length} and ${second.length} values`);
  }
  for (let index = 0; index < first.length; index++) {
    if (Number.isNaN(first[index]) || Number.isNaN(second[index])) throw new RangeError(`value ${index} is NaN`);
  }
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** NaN for no values. */
export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** The population's, not the sample's. */
export function standardDeviation(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

/** Interpolates linearly, as NumPy does by default. NaN for no values. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  const position = (sorted.length - 1) * share;
  const below = sorted[Math.floor(position)] ?? NaN;
  const above = sorted[Math.ceil(position)] ?? NaN;
  return below + (above - below) * (position - Math.floor(position));
}

/** Pearson's r. NaN where either column is constant. */
export function pearson(x: readonly number[], y: readonly number[]): number {
  assertPaired(x, y);
  if (new Set(x).size < 2 || new Set(y).size < 2) return NaN;
  const [meanX, meanY] = [mean(x), mean(y)];
  const covariance = mean(x.map((value, index) => (value - meanX) * (y[index]! - meanY)));
  return Math.max(-1, Math.min(1, covariance / (standardDeviation(x) * standardDeviation(y))));
}
