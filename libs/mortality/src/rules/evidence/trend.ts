import type { Reading } from '../bedside/readings';
import { recentOf } from '../bedside/readings';
import type { Trend } from '../events';
import { median } from '../numbers';
import { isMonitored, type Measure } from './measures';

// What counts as a change is model-chosen and unreviewed.
const SHARE_OF_RANGE = 0.75;
const SHARE_OF_VALUE = 0.25;
const SHARE_OF_EXCESS = 0.2;
const SCORE_POINTS = 2;
const LATELY_HOURS = 12;

/** The least change that matters: most of the reference range, less for a small value, and more far outside it. */
function leastChange({ kind, name, reference: { low, high } = {} }: Measure, a: number, b: number): number {
  if (kind === 'score') return name === 'gcs_total' ? SCORE_POINTS : 1;
  const top = name === 'oxygen_saturation' ? 100 : high;
  const width = low === undefined || top === undefined ? Infinity : top - low;
  const excess = Math.max(0, (low ?? -Infinity) - Math.min(a, b), Math.max(a, b) - (top ?? Infinity));
  const relative = SHARE_OF_VALUE * Math.max(a, b);
  return Math.min(relative, Math.max(SHARE_OF_RANGE * width, SHARE_OF_EXCESS * excess)) || Infinity;
}

const levelOf = (readings: readonly Reading[]): number => median(readings.map(({ value }) => value));

/**
 * Which way a measure has lately moved. A vital sign's last readings are held against the half day before them. A
 * test is held against the last one that differs from it, unless it has stood still for half a day since.
 */
export function trendOf(measure: Measure, series: readonly Reading[]): Trend {
  const last = series.at(-1)!;
  const recent = isMonitored(measure) ? recentOf(series) : [last];
  const earlier = series.slice(0, -recent.length);
  if (earlier.length === 0) return 'too few measurements';

  const now = levelOf(recent);
  const move = (from: number): number => (now - from) / leastChange(measure, now, from);
  const lately = earlier.filter(({ hour }) => last.hour - hour <= LATELY_HOURS);
  const settles = ({ hour, value }: Reading): boolean =>
    Math.abs(move(value)) >= 1 || (last.hour - hour >= LATELY_HOURS && Math.abs(move(value)) < 1 / 3);
  const before =
    isMonitored(measure) && lately.length > 0 ? levelOf(lately) : (earlier.findLast(settles)?.value ?? now);
  return move(before) >= 1 ? 'rising' : move(before) <= -1 ? 'falling' : 'stable';
}
