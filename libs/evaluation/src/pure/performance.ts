import { groupBy } from '#ehr/pure';
import { compareText, type Subject } from '#engine';
import type { BootstrapOptions } from './bootstrap';
import { calibrationIntercept, calibrationSlope } from './calibration-line';
import { proportion } from './proportions';
import { mean, UNDEFINED_FIGURE, type Bounded } from './samples';
import { pairedDifference, scorecard, type Scorecard } from './scorecard';

/** A risk that was given, and what happened. */
export interface ScoredRow {
  readonly risk: number;
  readonly died: boolean;
  /** The same for all of a patient's rows. See `patientKey`. */
  readonly patient: string;
}

/** A stay that names no patient is a patient of its own. */
export const patientKey = ({ caseId, patientId }: Pick<Subject, 'caseId' | 'patientId'>): string =>
  patientId === undefined ? `case:${caseId}` : `patient:${patientId}`;

export interface Calibration {
  /** Deaths over the sum of the risks. */
  readonly observedOverExpected: Bounded;
  readonly intercept: Bounded;
  readonly slope: Bounded;
}

export interface Performance {
  readonly cases: number;
  readonly patients: number;
  readonly deaths: number;
  readonly meanRisk: number;
  readonly metrics: Scorecard;
  readonly calibration: Calibration;
}

export interface Group extends Performance {
  readonly name: string;
}

/** What follows from flagging every case whose risk is at or above the threshold. */
export interface Threshold {
  readonly threshold: number;
  readonly flagRate: Bounded;
  readonly sensitivity: Bounded;
  readonly specificity: Bounded;
  readonly positivePredictiveValue: Bounded;
  readonly negativePredictiveValue: Bounded;
}

/** With fewer deaths or survivors the sandwich intervals are too narrow to be shown. */
export const FEWEST_FOR_A_LINE = 10;

/** With fewer deaths or survivors, a report warns that its figures are very uncertain. */
export const FEW_DEATHS = 30;

const columnsOf = (rows: readonly ScoredRow[]): { labels: boolean[]; risks: number[]; patients: string[] } => ({
  labels: rows.map(({ died }) => died),
  risks: rows.map(({ risk }) => risk),
  patients: rows.map(({ patient }) => patient),
});

export function calibrationOf(rows: readonly ScoredRow[]): Calibration {
  const { labels, risks, patients } = columnsOf(rows);
  const [{ value, low, high }, expected] = [proportion(labels, patients), mean(risks)];
  const deaths = labels.filter(Boolean).length;
  const hasLine = Math.min(deaths, rows.length - deaths) >= FEWEST_FOR_A_LINE;
  return {
    observedOverExpected:
      expected > 0 ? { value: value / expected, low: low / expected, high: high / expected } : UNDEFINED_FIGURE,
    intercept: hasLine ? calibrationIntercept(labels, risks, patients) : UNDEFINED_FIGURE,
    slope: hasLine ? calibrationSlope(labels, risks, patients) : UNDEFINED_FIGURE,
  };
}

/** The bootstrap's draws follow the order of the rows, so give them in one that does not change between runs. */
export function performanceOf(rows: readonly ScoredRow[], options?: BootstrapOptions): Performance {
  const { labels, risks, patients } = columnsOf(rows);
  return {
    cases: rows.length,
    patients: new Set(patients).size,
    deaths: labels.filter(Boolean).length,
    meanRisk: mean(risks),
    metrics: scorecard(labels, risks, { ...options, patients }),
    calibration: calibrationOf(rows),
  };
}

/** One group for each name that occurs, by default in the order of the names. */
export function performanceBy<Row extends ScoredRow>(
  rows: readonly Row[],
  nameOf: (row: Row) => string,
  options?: BootstrapOptions,
  compareNames: (a: string, b: string) => number = compareText,
): Group[] {
  return groupBy(rows, nameOf)
    .map((members) => ({ name: nameOf(members[0]!), ...performanceOf(members, options) }))
    .sort((a, b) => compareNames(a.name, b.name));
}

/** Takes one row for each stay and hour at which the patient was still in the unit. */
export function performanceByHour(
  rows: readonly (ScoredRow & { readonly hour: number })[],
  options?: BootstrapOptions,
): (Group & { readonly hour: number })[] {
  const byNumber = (a: string, b: string): number => Number(a) - Number(b);
  return performanceBy(rows, ({ hour }) => String(hour), options, byNumber).map((group) => ({
    ...group,
    name: `hour ${group.name}`,
    hour: Number(group.name),
  }));
}

/** Each metric of `risk`, less that of `baseline`. */
export function pairedPerformance(
  rows: readonly (ScoredRow & { readonly baseline: number })[],
  options?: BootstrapOptions,
): Scorecard {
  const { labels, risks, patients } = columnsOf(rows);
  const baseline = rows.map((row) => row.baseline);
  return pairedDifference(labels, risks, baseline, { ...options, patients });
}

export function atThreshold(rows: readonly ScoredRow[], threshold: number): Threshold {
  type Test = (row: ScoredRow) => boolean;
  const share = (among: Test, test: Test): Bounded => {
    const members = rows.filter(among);
    return proportion(members.map(test), columnsOf(members).patients);
  };
  const flagged: Test = ({ risk }) => risk >= threshold;
  const passed: Test = (row) => !flagged(row);
  const dead: Test = ({ died }) => died;
  const alive: Test = ({ died }) => !died;
  return {
    threshold,
    flagRate: share(() => true, flagged),
    sensitivity: share(dead, flagged),
    specificity: share(alive, passed),
    positivePredictiveValue: share(flagged, dead),
    negativePredictiveValue: share(passed, alive),
  };
}
