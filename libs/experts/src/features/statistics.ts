import { type Hourly, isMeasured } from './chart';

/** Summarises one series. NaN means that it is undefined for this stay. */
type Statistic = (hourly: Hourly) => number;

const RECENCY_HALF_LIFE_HOURS = 8;
const RECENCY_DECAY = 0.5 ** (1 / RECENCY_HALF_LIFE_HOURS);

// These run some thousand times for each stay, and indexed loops are several times faster than iterators.

/** `sign` is 1 for the highest value, and -1 for the lowest. */
function extreme(hourly: Hourly, sign: number): number {
  let result = NaN;
  for (let hour = 0; hour < hourly.length; hour++) {
    const value = hourly[hour]!;
    if (sign * value > sign * result || !isMeasured(result)) result = value;
  }
  return result;
}

function sum(hourly: Hourly): number {
  let total = NaN;
  for (let hour = 0; hour < hourly.length; hour++) {
    const value = hourly[hour]!;
    if (isMeasured(value)) total = isMeasured(total) ? total + value : value;
  }
  return total;
}

function count(hourly: Hourly): number {
  let measured = 0;
  for (let hour = 0; hour < hourly.length; hour++) if (isMeasured(hourly[hour]!)) measured++;
  return measured;
}

const first: Statistic = (hourly) => hourly.find(isMeasured) ?? NaN;
const last: Statistic = (hourly) => hourly.findLast(isMeasured) ?? NaN;
const min: Statistic = (hourly) => extreme(hourly, -1);
const max: Statistic = (hourly) => extreme(hourly, 1);
const mean: Statistic = (hourly) => sum(hourly) / count(hourly);
const rate: Statistic = (hourly) => sum(hourly) / hourly.length;

function recentMean(hourly: Hourly): number {
  let total = 0;
  let weights = 0;
  for (let hour = 0; hour < hourly.length; hour++) {
    const value = hourly[hour]!;
    total = total * RECENCY_DECAY + (isMeasured(value) ? value : 0);
    weights = weights * RECENCY_DECAY + Number(isMeasured(value));
  }
  return total / weights;
}

function deviation(hourly: Hourly): number {
  const centre = mean(hourly);
  let squares = 0;
  for (const value of hourly) if (isMeasured(value)) squares += (value - centre) ** 2;
  return count(hourly) > 1 ? Math.sqrt(squares / count(hourly)) : NaN;
}

/** Least squares, shrunk so that two values an hour apart make no steep trend. */
function slope(hourly: Hourly): number {
  let [n, hours, values, squares, products] = [0, 0, 0, 0, 0];
  hourly.forEach((value, hour) => {
    if (!isMeasured(value)) return;
    n++;
    hours += hour;
    values += value;
    squares += hour * hour;
    products += hour * value;
  });
  return n > 1 ? (products - (hours * values) / n) / (squares - (hours * hours) / n + 50) : NaN;
}

const overLast =
  (hours: number, statistic: Statistic): Statistic =>
  (hourly) =>
    statistic(hourly.subarray(-hours));
const overFirstDay =
  (statistic: Statistic): Statistic =>
  (hourly) =>
    statistic(hourly.subarray(0, 24));

/** Bundles refer to these by name, so a changed definition needs a new name. */
export const STATISTICS = {
  first,
  last,
  min,
  max,
  mean,
  rate,
  recentMean,
  deviation,
  slope,
  change: (hourly) => (count(hourly) > 1 ? last(hourly) - first(hourly) : NaN),
  dayChange: (hourly) => mean(hourly.subarray(24)) - mean(hourly.subarray(0, 24)),
  hoursSince: (hourly) => hourly.length - 1 - hourly.findLastIndex(isMeasured),
  span: (hourly) => hourly.findLastIndex(isMeasured) - hourly.findIndex(isMeasured),
  firstDayMin: overFirstDay(min),
  firstDayMax: overFirstDay(max),
  firstDayMean: overFirstDay(mean),
  firstDayRate: overFirstDay(rate),
  lastDayMin: overLast(24, min),
  lastDayMax: overLast(24, max),
  lastDayMean: overLast(24, mean),
  lastDayRate: overLast(24, rate),
  lastShiftMin: overLast(8, min),
  lastShiftMax: overLast(8, max),
  lastShiftMean: overLast(8, mean),
  lastShiftRate: overLast(8, rate),
  present: () => 1,
  count: (hourly) => Math.log1p(count(hourly)),
} satisfies Record<string, Statistic>;

export type StatisticName = keyof typeof STATISTICS;

/** These tell how much was measured. They are not rescaled, so that zero means "nothing". */
export const PRESENCE_STATISTICS: ReadonlySet<StatisticName> = new Set(['present', 'count']);
