import type { Encoder } from '../features/encoder';
import type { Column } from '../features/layout';
import { kindOf } from '../features/series';

/** What the summary experts expect of each input before they see a label. Chosen by cross-validation, as the recipe. */
export interface Relevance {
  /** For each group, its weight in how alike two stays are. */
  readonly groupWeights: number[];
  /** For each column, its weight within its group. */
  readonly columnWeights: number[];
  /** For each column, how many chances it has to be offered to a tree. */
  readonly columnDraws: number[];
}

/** The usual severity scores, too, give these the most points. */
const PROMINENCE: Readonly<Record<string, number>> = { age: 6, gcs_total: 3, urine_output: 2 };
/** A group's weight grows with its columns, up to this many. */
const FULL_WEIGHT_COLUMNS = 9;
/** Age has one column where a vital sign has eighteen, so trees would seldom be offered it. */
const DRAWS: Readonly<Record<string, number>> = { age: 9, care_unit: 2 };

function columnWeight({ group, statistic }: Column): number {
  // It alone tells a normal value from none.
  if (statistic === 'count') return 5;
  // It mostly tells the time of day, since tests are taken on rounds.
  if (statistic === 'hoursSince') return 0;
  // Of two or three results, the first and the last say it already.
  if (kindOf(group) === 'lab' && (statistic === 'min' || statistic === 'max')) return 0;
  return /^(firstDay|lastShift)/.test(statistic ?? '') ? 0.4 : 1;
}

export function relevanceOf({ groups, summaryColumns }: Encoder): Relevance {
  const groupWeight = ({ group, sources }: Column): number => {
    const width = summaryColumns.filter((column) => column.group === group).length;
    // A composite repeats its variables, so it counts for little.
    return (sources.length > 1 ? 0.2 : (PROMINENCE[group] ?? 1)) * Math.sqrt(Math.min(width, FULL_WEIGHT_COLUMNS));
  };
  return {
    groupWeights: groups.map(groupWeight),
    columnWeights: summaryColumns.map(columnWeight),
    columnDraws: summaryColumns.map(({ group }) => DRAWS[group] ?? 1),
  };
}
