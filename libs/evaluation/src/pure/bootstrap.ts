import { seededRandom } from '#engine';
import { mean, quantile, standardDeviation, type Interval } from './samples';

export interface BootstrapOptions {
  /** Default 1,000. */
  readonly resamples?: number;
  /** Default 42. */
  readonly seed?: number | string;
}

/** A statistic on the whole sample, with the 95% percentile interval, mean and deviation of its resamples. */
export interface Estimate extends Interval {
  readonly value: number;
  readonly mean: number;
  readonly sd: number;
}

/** For each resample, how often each case was drawn. The same size and seed give the same draws, which pairs them. */
export function* resampleCounts(size: number, options: BootstrapOptions = {}): Generator<Int32Array> {
  const random = seededRandom(options.seed ?? 42);
  for (let resample = 0; resample < (options.resamples ?? 1000); resample++) {
    const counts = new Int32Array(size);
    for (let draw = 0; draw < size; draw++) counts[Math.floor(random() * size)]!++;
    yield counts;
  }
}

/** Resamples on which the statistic is undefined, such as those with no death, are left out. */
export function toEstimate(value: number, resampled: readonly number[]): Estimate {
  const defined = resampled.filter(Number.isFinite);
  return {
    value,
    low: quantile(defined, 0.025),
    high: quantile(defined, 0.975),
    mean: mean(defined),
    sd: standardDeviation(defined),
  };
}

/** Resamples the items with replacement. For a paired difference, make each item a pair. */
export function bootstrap<Item>(
  items: readonly Item[],
  statistic: (sample: readonly Item[]) => number,
  options?: BootstrapOptions,
): Estimate {
  const resampled = Array.from(resampleCounts(items.length, options), (counts) => {
    const sample: Item[] = [];
    items.forEach((item, index) => {
      for (let copy = 0; copy < counts[index]!; copy++) sample.push(item);
    });
    return statistic(sample);
  });
  return toEstimate(statistic(items), resampled);
}
