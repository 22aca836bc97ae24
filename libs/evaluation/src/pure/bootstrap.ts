import { seededRandom } from '#engine';
import { clustersOf, type Patients } from './clusters';
import { mean, quantile, standardDeviation, type Bounded } from './samples';

export interface BootstrapOptions {
  /** Default 1,000. */
  readonly resamples?: number;
  /** Default 42. */
  readonly seed?: number | string;
}

export interface Resampling extends BootstrapOptions {
  /** A patient is drawn with all their cases. Default: each case is another patient's. */
  readonly patients?: Patients;
}

/** A statistic on the whole sample, with the 95% percentile interval, mean and deviation of its resamples. */
export interface Estimate extends Bounded {
  readonly mean: number;
  readonly sd: number;
}

/** For each resample, how often each case was drawn. The same size and seed give the same draws, which pairs them. */
export function* resampleCounts(size: number, options: Resampling = {}): Generator<Int32Array> {
  const random = seededRandom(options.seed ?? 42);
  const { clusterOf, clusters } = clustersOf(size, options.patients);
  for (let resample = 0; resample < (options.resamples ?? 1000); resample++) {
    const counts = new Int32Array(clusters);
    for (let draw = 0; draw < clusters; draw++) counts[Math.floor(random() * clusters)]!++;
    yield clusters === size ? counts : clusterOf.map((cluster) => counts[cluster]!);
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
  options?: Resampling,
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
