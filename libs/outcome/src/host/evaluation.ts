import { plural, WINDOW_HOURS } from '#ehr/pure';
import { compareText } from '#engine';
import {
  calibrationBins,
  committeeReport,
  FEW_DEATHS,
  mean,
  percent,
  performanceBy,
  performanceByHour,
  usualThresholds,
  type BootstrapOptions,
  type CalibrationBin,
  type CommitteeReport,
  type Group,
  type ScoredRow,
} from '#evaluation/pure';
import { isScorable, type Recorded, type RecordedResult, type RecordedStay } from './recorded';

export interface RecordedOptions {
  readonly bootstrap: Required<BootstrapOptions>;
  readonly thresholds?: readonly number[];
  /** Ascending. */
  readonly hours?: readonly number[];
}

export interface RecordedCounts {
  /** Stays with no outcome yet, and the mean of their headline risks. */
  readonly pending: number;
  readonly pendingMeanRisk: number;
  /** Scored stays whose result rested on too little data, and those whose outcome came before them. */
  readonly insufficient: number;
  readonly retrospective: number;
  /** Results that were made after their outcome was known. */
  readonly lateResults: number;
  /** Stays with an outcome, and no result by hour 48 that came in time. */
  readonly withoutHeadline: number;
  readonly failed: number;
  /** Outcomes that wait for their case. */
  readonly waiting: number;
}

/** How the served results did. It names no case. An undefined figure is NaN, which JSON writes as null. */
export interface RecordedEvaluation extends CommitteeReport {
  readonly formatVersion: 1;
  readonly bootstrap: Required<BootstrapOptions>;
  readonly cases: number;
  readonly deaths: number;
  readonly auroc: number;
  readonly meanRisk: number;
  readonly observedOverExpected: number;
  readonly counts: RecordedCounts;
  readonly calibrationCurve: readonly CalibrationBin[];
  readonly byHour: readonly Group[];
  /** `pending` counts the stays that each figure still lacks. */
  readonly byMonth: readonly (Group & { readonly pending: number })[];
  readonly byWard: readonly Group[];
  readonly byBundle: readonly Group[];
  readonly warnings: readonly string[];
}

const HOURS = [6, 12, 24, WINDOW_HOURS, 72, 96, 168, 336];
/** Model-chosen. */
const MANY_PENDING = 0.1;

type ScoredResult = ScoredRow & RecordedResult;

/** Each stay once, in an order that does not depend on when it arrived, since the bootstrap's draws follow it. */
export function headlineRows({ stays }: Recorded): ScoredResult[] {
  return stays
    .filter(isScorable)
    .sort((a, b) => compareText(a.caseId, b.caseId))
    .map(({ headline, outcome: { died }, patient }) => ({ ...headline, died, patient }));
}

/** At each hour, a stay's last result since the hour before. */
function hourlyRows({ results, outcome, patient }: RecordedStay, hours: readonly number[]): ScoredResult[] {
  return hours.flatMap((hour, index) => {
    const within = results.filter((it) => it.hour > (hours[index - 1] ?? -1) && it.hour <= hour);
    const last = within.sort((a, b) => a.hour - b.hour).at(-1);
    return last && outcome ? { ...last, hour, died: outcome.died, patient } : [];
  });
}

const monthOf = ({ servedAt }: RecordedResult): string => new Date(servedAt).toISOString().slice(0, 7);

function warningsOf(cases: number, deaths: number, { pending, retrospective }: RecordedCounts): string[] {
  const rarer = Math.min(deaths, cases - deaths);
  return [
    cases === 0 && 'No served result has an outcome to be scored against.',
    cases > 0 && rarer === 0 && 'Every stay has the same outcome, so discrimination is undefined.',
    rarer > 0 && rarer < FEW_DEATHS && `With deaths in ${deaths} of ${cases} stays, the figures are very uncertain.`,
    cases > 0 &&
      pending > MANY_PENDING * (cases + pending) &&
      `${percent(pending / (cases + pending))} of the stays have no outcome yet. Early outcomes are mostly deaths and quick discharges, so the figures may change.`,
    retrospective > 0 &&
      `For ${plural(retrospective, 'stay')} the outcome came first, so the result was made in retrospect, from the first hours alone.`,
  ].filter((warning) => warning !== false);
}

/** Scores what was said at the time. It calls no model. */
export function evaluateRecorded(recorded: Recorded, options: RecordedOptions): RecordedEvaluation {
  const { bootstrap, thresholds = usualThresholds(), hours = HOURS } = options;
  const { stays, failed, waiting } = recorded;
  const rows = headlineRows(recorded);
  const pending = stays.filter(({ outcome }) => !outcome);
  const pendingResults = pending.flatMap(({ headline }) => headline ?? []);
  const counts: RecordedCounts = {
    pending: pending.length,
    pendingMeanRisk: mean(pendingResults.map(({ risk }) => risk)),
    insufficient: rows.filter(({ reliability }) => reliability === 'insufficient').length,
    retrospective: stays.filter((stay) => stay.isRetrospective && stay.headline).length,
    lateResults: stays.reduce((sum, { lateResults }) => sum + lateResults, 0),
    withoutHeadline: stays.filter(({ outcome, headline }) => outcome && !headline).length,
    failed,
    waiting,
  };
  const report = committeeReport(rows, thresholds, bootstrap);
  const { cases, deaths, meanRisk, metrics, calibration } = report.overall;
  const pendingMonths = pendingResults.map(monthOf);
  return {
    formatVersion: 1,
    ...{ cases, deaths, auroc: metrics.auroc.value, meanRisk },
    observedOverExpected: calibration.observedOverExpected.value,
    counts,
    bootstrap,
    ...report,
    calibrationCurve: calibrationBins(
      rows.map(({ died }) => died),
      rows.map(({ risk }) => risk),
    ),
    byHour: performanceByHour(
      stays.flatMap((stay) => hourlyRows(stay, hours)),
      bootstrap,
    ),
    byMonth: performanceBy(rows, monthOf, bootstrap).map((group) => ({
      ...group,
      pending: pendingMonths.filter((month) => month === group.name).length,
    })),
    byWard: performanceBy(rows, ({ profile }) => profile.ward ?? 'unknown', bootstrap),
    byBundle: performanceBy(rows, ({ bundle }) => bundle, bootstrap),
    warnings: warningsOf(cases, deaths, counts),
  };
}
