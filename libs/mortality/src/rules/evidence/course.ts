import { referenceRange, type Profile } from '#ehr/pure';
import {
  asShown,
  extremeOf,
  isFurther,
  presentHour,
  readingAt,
  recentOf,
  SIDES,
  sustainedExtremeOf,
  type Reading,
  type Readings,
  type Side,
  type WindowedCase,
} from '../bedside/readings';
import { overFio2 } from '../bedside/sofa';
import { isVentilated } from '../bedside/support';
import type { Course } from '../events';
import type { MortalityPins } from '../pins';
import { isVerbalUntestable } from './chart';
import { worstCriterion, type Met } from './grading';
import { dailyUrine } from './kidney';
import { findMeasure, isMonitored, type Measure } from './measures';
import { trendOf } from './trend';

/** A window as a clinician reads it. */
export interface Window extends Pick<MortalityPins, 'settings' | 'catalogue'> {
  readonly profile: Profile;
  /** What "now" means. */
  readonly hour: number;
  /** As charted, of the variables that take part. */
  readonly readings: Readings;
  /** The same with the derived measures, and with urine as a daily rate. No series is empty. */
  readonly measures: readonly (readonly [Measure, readonly Reading[]])[];
}

/** A vital sign's last reading is passed over where it is hardly possible and those before it contradict it. */
function withoutLastArtefact({ kind, plausible }: Measure, series: readonly Reading[]): readonly Reading[] {
  if (kind !== 'vital' || !plausible) return series;
  const [last, ...others] = recentOf(series)
    .map(({ value }) => value >= plausible[0] && value <= plausible[1])
    .reverse();
  return !last && others.length > 0 && others.every(Boolean) ? series.slice(0, -1) : series;
}

export function windowOf(
  stay: WindowedCase,
  all: Readings,
  { settings, catalogue }: Pick<MortalityPins, 'settings' | 'catalogue'>,
): Window {
  const readings = new Map(
    [...all].filter(([name]) => settings.variables.length === 0 || settings.variables.includes(name)),
  );
  const shockIndex = (readings.get('heart_rate') ?? []).flatMap(({ hour, value }) => {
    const pressure = readingAt(readings.get('systolic_bp'), hour, 0.5);
    return pressure ? [{ hour, value: value / pressure.value }] : [];
  });
  const read = new Map(readings)
    .set('pf_ratio', overFio2(readings.get('pao2'), readings))
    .set('shock_index', shockIndex)
    .set('urine_output', dailyUrine(readings.get('urine_output') ?? []));
  // A verbal score from before the tube went in would pass for the present one.
  if (isVerbalUntestable(readings)) read.delete('gcs_verbal');
  const measures = [...read].flatMap(([name, series]) => {
    const measure = findMeasure(catalogue, name)!;
    return series.length > 0 ? [[measure, withoutLastArtefact(measure, series).map(asShown)] as const] : [];
  });
  return { settings, catalogue, profile: stay.profile, hour: presentHour(stay), readings, measures };
}

export function criterionMet(
  window: Window,
  { name }: Pick<Measure, 'name'>,
  { hour, value }: Reading,
): Met | undefined {
  return worstCriterion(window.settings.criteria, name, value, () => isVentilated(window.readings, hour));
}

/** The furthest value on one side. A monitor's must be sustained. */
export function furthestOf(measure: Measure, series: readonly Reading[], side: Side): Reading | undefined {
  return (isMonitored(measure) ? sustainedExtremeOf : extremeOf)(series, side);
}

/** By grade, and then by how far it lies outside the reference range. Undefined where nothing is abnormal. */
export function worstOf(
  window: Window,
  measure: Measure,
  series: readonly Reading[],
): (Reading & { grade: number }) | undefined {
  const range = measure.kind === 'infusion' ? { high: 0 } : referenceRange(measure, window.profile.sex);
  let worst: { reading: Reading; grade: number; distance: number } | undefined;
  for (const side of SIDES) {
    const reading = furthestOf(measure, series, side);
    if (!reading) continue;
    const edge = range?.[side] ?? reading.value;
    const met = criterionMet(window, measure, reading);
    const grade = met?.of.test.startsWith(side === 'low' ? '<' : '>') ? met.grade : 0;
    const distance = Math.abs(reading.value - edge);
    const isAbnormal = grade > 0 || isFurther(side, reading.value, edge);
    if (isAbnormal && (!worst || (grade - worst.grade || distance - worst.distance) > 0))
      worst = { reading, grade, distance };
  }
  return worst && { grade: worst.grade, ...worst.reading };
}

/** Every measure but the flags, in the order in which the case first has them. */
export function coursesOf(window: Window): Course[] {
  return window.measures.flatMap(([measure, series]) => {
    if (measure.kind === 'flag') return [];
    const worst = worstOf(window, measure, series);
    const { name: variable, label, displayUnit: unit } = measure;
    const [first, last] = [series[0]!, series.at(-1)!];
    return [
      {
        variable,
        label,
        unit,
        readings: series.length,
        first,
        ...(worst && { worst }),
        last,
        trend: trendOf(measure, series),
      },
    ];
  });
}
