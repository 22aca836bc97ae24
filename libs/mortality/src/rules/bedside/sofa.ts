import { z } from 'zod';
import { runningFlagOf } from '#ehr/pure';
import { sum } from '../numbers';
import { extremeOf, readingAt, sustainedExtremeOf, type Reading, type Readings, type Side } from './readings';
import { drugsAt, isVentilated, norepinephrineEquivalent, VASOACTIVES, type Support } from './support';
import { urineRates } from './urine';

const DAY = 24;
/** A day's urine is scored where this many of its hours were charted, as in mimic-code's `sofa.sql`. */
const URINE_HOURS = 22;
/** How long a charted FiO2 is taken to hold. It is charted every two to four hours. */
const FIO2_HOURS = 6;

export const SOFA_PARTS = ['respiration', 'coagulation', 'liver', 'cardiovascular', 'cns', 'renal'] as const;
type Part = (typeof SOFA_PARTS)[number];

export const sofaSchema = z.object({
  /** Of the parts that could be scored, so it is a lower bound where some are missing. */
  total: z.int(),
  parts: z.partialRecord(z.enum(SOFA_PARTS), z.int()),
  missing: z.array(z.enum(SOFA_PARTS)),
});
export type Sofa = z.infer<typeof sofaSchema>;

const countBelow = (value: number, thresholds: readonly number[]): number =>
  thresholds.filter((at) => value < at).length;
const countFrom = (value: number, thresholds: readonly number[]): number =>
  thresholds.filter((at) => value >= at).length;

/** Each reading over the inspired oxygen in force when it was taken. */
export function overFio2(series: readonly Reading[] | undefined, readings: Readings): Reading[] {
  return (series ?? []).flatMap(({ hour, value }) => {
    const fio2 = readingAt(readings.get('fio2'), hour, FIO2_HOURS);
    return fio2 ? [{ hour, value: value / fio2.value }] : [];
  });
}

/** An old gas still describes a patient who needs as much oxygen as then, by a setting that is still fresh. */
export function gasStands(readings: Readings, takenAt: number, freshFrom: number): boolean {
  const settings = readings.get('fio2')!;
  const [then, now] = [settings.findLast(({ hour }) => hour <= takenAt + 0.01)!, settings.at(-1)!];
  return now.value >= then.value && now.hour >= freshFrom;
}

/**
 * The score names neither vasopressin nor phenylephrine, so the vasopressors count by their sum as norepinephrine. A
 * drug at an unknown rate gets the fewest points that it could have.
 */
export function drugPoints(supports: readonly Support[]): number {
  const points = supports.map(({ variable, rate = 0 }) => {
    if (variable === 'dopamine') return rate > 15 ? 4 : rate > 5 ? 3 : 2;
    return variable === 'dobutamine' ? 2 : VASOACTIVES.includes(variable) ? 3 : 0;
  });
  const dose = norepinephrineEquivalent(supports.filter(({ variable }) => variable !== 'dopamine'));
  return Math.max(0, ...points, dose > 0.1 ? 4 : 0);
}

/**
 * The Sequential Organ Failure Assessment (Vincent and others, Intensive Care Medicine 1996), by the worst values of
 * the 24 hours up to `hour`. A pressure must be sustained to count.
 */
export function sofaAt(readings: Readings, hour: number): Sofa {
  const today = (variable: string): readonly Reading[] =>
    (readings.get(variable) ?? []).filter((reading) => reading.hour >= hour - DAY);
  const scored = (variable: string, side: Side, thresholds: readonly number[]): number[] => {
    const worst = (variable === 'mean_bp' ? sustainedExtremeOf : extremeOf)(today(variable), side);
    return worst ? [(side === 'low' ? countBelow : countFrom)(worst.value, thresholds)] : [];
  };
  const changes = VASOACTIVES.flatMap((drug) => [...today(drug), ...today(runningFlagOf(drug))]);
  const drugs = [...new Set([hour - DAY, ...changes.map((change) => change.hour)])].map((at) =>
    drugPoints(drugsAt(readings, at)),
  );
  const urine = today('urine_output').length > 0 ? urineRates(readings.get('urine_output')!)(DAY) : undefined;

  const points: Record<Part, number[]> = {
    respiration: overFio2(today('pao2'), readings).map((ratio) =>
      Math.min(countBelow(ratio.value, [400, 300, 200, 100]), isVentilated(readings, ratio.hour) ? 4 : 2),
    ),
    coagulation: scored('platelets', 'low', [150, 100, 50, 20]),
    liver: scored('bilirubin', 'high', [1.2, 2, 6, 12]),
    cardiovascular: [...scored('mean_bp', 'low', [70]), ...drugs.filter((some) => some > 0)],
    cns: scored('gcs_total', 'low', [15, 13, 10, 6]),
    renal: [
      ...scored('creatinine', 'high', [1.2, 2, 3.5, 5]),
      ...(urine && urine.hours >= URINE_HOURS ? [[0, 3, 4][countBelow(urine.rate * DAY, [500, 200])]!] : []),
    ],
  };
  const known = SOFA_PARTS.filter((part) => points[part].length > 0);
  const parts = Object.fromEntries(known.map((part) => [part, Math.max(...points[part])]));
  return { total: sum(Object.values(parts)), parts, missing: SOFA_PARTS.filter((part) => !known.includes(part)) };
}
