import { WINDOW_HOURS } from '#ehr/pure';
import { committeeSections, groupSection, percent, type Section } from '#evaluation/pure';
import type { RecordedEvaluation } from './evaluation';

/** With its tables, for a page to draw. */
export interface ShownEvaluation extends RecordedEvaluation {
  readonly method: string;
  readonly sections: readonly Section[];
}

function cohortSection({ cases, deaths, meanRisk, counts }: RecordedEvaluation): Section {
  const risk = (value: number): string => (Number.isFinite(value) ? `, at a mean risk of ${percent(value)}` : '');
  const lines: [string, number][] = [
    [`Stays scored${risk(meanRisk)}`, cases],
    ['Of those, deaths in hospital', deaths],
    ['Of those, results with insufficient data', counts.insufficient],
    [`Stays with no outcome yet${risk(counts.pendingMeanRisk)}`, counts.pending],
    [`Stays with an outcome, and no result in time by hour ${WINDOW_HOURS}`, counts.withoutHeadline],
    ['Stays whose every deliberation failed', counts.failed],
    ['Results left out, since the outcome was known', counts.lateResults],
    ['Outcomes that wait for their case', counts.waiting],
  ];
  return {
    title: 'What is counted',
    notes: [`A stay counts once, by its result at hour ${WINDOW_HOURS} or its last before that.`],
    rows: [['', 'Count'], ...lines.map(([name, count]) => [name, String(count)])],
  };
}

/** The terminal, the HTML file and the console each draw these. */
export function recordedSections(evaluation: RecordedEvaluation): Section[] {
  const { cases, byHour, byMonth, byWard, byBundle } = evaluation;
  const hourly = groupSection('By hour of the stay', byHour, [
    "Each row takes a stay's last result since the hour of the row above. Later windows lie closer to the outcome, and are easier.",
  ]);
  if (cases === 0) return [cohortSection(evaluation), ...(byHour.length > 0 ? [hourly] : [])];
  const monthly = groupSection('By month', byMonth, ['The month, in UTC, in which the result was served.']);
  const pending = ['No outcome yet', ...byMonth.map((month) => String(month.pending))];
  return [
    cohortSection(evaluation),
    ...committeeSections(evaluation, 'Served risk'),
    hourly,
    { ...monthly, rows: monthly.rows.map((row, index) => [...row, pending[index]!]) },
    groupSection('By ward', byWard),
    groupSection('By bundle', byBundle),
  ];
}
