import { indexBy, variableIn, type Catalogue, type ClinicalCase, type Observation } from '#ehr/pure';
import { rounded } from '../numbers';

export type WindowedCase = Pick<ClinicalCase, 'profile' | 'observations' | 'atHour' | 'fromHour' | 'unreadHours'>;
export const SIDES = ['low', 'high'] as const;
export type Side = (typeof SIDES)[number];

/** A value that was really measured: never a mean, and never filled in. */
export interface Reading {
  readonly hour: number;
  readonly value: number;
  /** For a pressure, where it is known. A case's own word for a source is free text, and goes no further. */
  readonly source?: 'line' | 'cuff';
  /** What the cuff read at the same moment as the line. */
  readonly cuff?: number;
}

/** Each variable's readings in time order. */
export type Readings = ReadonlyMap<string, readonly Reading[]>;

// These spans are model-chosen and unreviewed.
/** A device's values within five minutes are one reading, so that some seconds of noise are not sustained. */
const SLOTS_AN_HOUR = 12;
/** Two readings of a vital sign this near in time confirm or contradict each other. */
const NEIGHBOUR_HOURS = 3;

const CUFF = /cuff|non.?invasive|nibp/i;
const LINE = /line|arterial|invasive/i;

const slotOf = (hour: number): number => Math.round(hour * SLOTS_AN_HOUR);
const isCuff = ({ source }: Observation): boolean => source !== undefined && CUFF.test(source);

function middleOf(observations: readonly Observation[]): Observation | undefined {
  if (observations.length < 2) return observations[0];
  return observations.toSorted((a, b) => a.value - b.value)[observations.length >> 1];
}

/** A line is the reference where a cuff disagrees with it. */
function vitalReading(slot: readonly Observation[]): Reading {
  const first = slot[0]!;
  if (slot.length === 1 && first.source === undefined) return { hour: first.hour, value: first.value };
  const cuff = middleOf(slot.filter(isCuff));
  const other = middleOf(slot.filter((observation) => !isCuff(observation)));
  const { hour, value, source, variable } = other ?? cuff!;
  if (!other) return { hour, value, source: 'cuff' };
  if (cuff) return { hour, value, source: 'line', cuff: cuff.value };
  return variable.endsWith('_bp') && source && LINE.test(source) ? { hour, value, source: 'line' } : { hour, value };
}

/** One reading for each run of observations whose hours have the same key. */
function byRun(
  observations: readonly Observation[],
  keyOf: (hour: number) => number,
  read: (run: readonly Observation[]) => Reading,
): Reading[] {
  const readings: Reading[] = [];
  for (let start = 0, end = 1; start < observations.length; start = end++) {
    const key = keyOf(observations[start]!.hour);
    while (end < observations.length && keyOf(observations[end]!.hour) === key) end++;
    readings.push(read(observations.slice(start, end)));
  }
  return readings;
}

const asCharted = ({ hour, since, value }: Observation): Reading => ({ hour: since ?? hour, value });

function seriesOf(observations: readonly Observation[], kind: string): Reading[] {
  if (kind === 'vital') return byRun(observations, slotOf, vitalReading);
  if (kind === 'infusion' || kind === 'setting') return byRun(observations, slotOf, (run) => asCharted(run.at(-1)!));
  if (kind !== 'amount') return observations.map(asCharted);
  // Two catheters' volumes add up.
  return byRun(
    observations,
    (hour) => hour,
    (run) => ({ hour: run[0]!.hour, value: run.reduce((total, { value }) => total + value, 0) }),
  );
}

/** The observations must be in time order, as a case's are. */
export function readingsOf(observations: readonly Observation[], catalogue: Catalogue): Readings {
  const readings = new Map<string, Reading[]>();
  for (const [name, values] of indexBy(observations, ({ variable }) => variable)) {
    const variable = variableIn(catalogue, name);
    if (variable) readings.set(name, seriesOf(values, variable.kind));
  }
  return readings;
}

/** The hour that "now" means: the end of a window that was asked for, or else the last observation. */
export function presentHour({ observations, atHour }: WindowedCase): number {
  return atHour ?? observations.at(-1)?.hour ?? 0;
}

const areNeighbours = (a?: Reading, b?: Reading): boolean =>
  a !== undefined && b !== undefined && Math.abs(a.hour - b.hour) <= NEIGHBOUR_HOURS;

/** The readings that say how a vital sign stands: the last three, or the last alone where none is near it. */
export function recentOf(series: readonly Reading[]): readonly Reading[] {
  const last = series.at(-1);
  if (!areNeighbours(series.at(-2), last)) return series.slice(-1);
  return series.slice(-3).filter(({ hour }) => last!.hour - hour <= 2 * NEIGHBOUR_HOURS);
}

export const isFurther = (side: Side, value: number, than: number): boolean =>
  side === 'low' ? value < than : value > than;

/** The earliest of the furthest readings on one side. */
export function extremeOf(series: readonly Reading[], side: Side): Reading | undefined {
  let found: Reading | undefined;
  for (const reading of series) if (!found || isFurther(side, reading.value, found.value)) found = reading;
  return found;
}

/** The furthest level that a vital sign held: a neighbour went as far, or it has no neighbour to contradict it. */
export function sustainedExtremeOf(series: readonly Reading[], side: Side): Reading | undefined {
  let found: Reading | undefined;
  for (let index = 0; index < series.length; index++) {
    const reading = series[index]!;
    if (found && !isFurther(side, reading.value, found.value)) continue;
    const neighbours = series
      .slice(Math.max(0, index - 1), index + 2)
      .filter((other) => other !== reading && areNeighbours(reading, other));
    if (neighbours.length === 0 || neighbours.some(({ value }) => !isFurther(side, reading.value, value)))
      found = reading;
  }
  return found;
}

/** The last reading at that hour or in the `within` hours before it. */
export function readingAt(series: readonly Reading[] | undefined, hour: number, within: number): Reading | undefined {
  for (let index = (series?.length ?? 0) - 1; index >= 0; index--) {
    const reading = series![index]!;
    if (reading.hour <= hour) return hour - reading.hour <= within ? reading : undefined;
  }
  return undefined;
}

/** With no more digits than a chart shows, so that a reader who checks a threshold comes to the same answer. */
export function asShown<Value extends Reading>(reading: Value): Value {
  const hour = rounded(reading.hour, 2);
  const value = rounded(reading.value, Math.abs(reading.value) < 10 ? 3 : 1);
  return hour === reading.hour && value === reading.value ? reading : { ...reading, hour, value };
}
