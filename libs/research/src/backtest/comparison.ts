import { compareText } from '#engine';
import {
  FEW_DEATHS,
  pairedPerformance,
  performanceOf,
  sum,
  type BootstrapOptions,
  type Performance,
  type Scorecard,
  type ScoredRow,
} from '#evaluation/pure';
import type { Rerun } from './backtest';
import { INSUFFICIENT, type Pair, type Side } from './pair';

interface BeforeAndAfter<Value> {
  readonly before: Value;
  readonly after: Value;
}

/** A stay whose band is another under the change. An `insufficient` result shows no risk. */
export interface Move extends BeforeAndAfter<Pick<Side, 'deliberationId' | 'band'> & { readonly risk?: number }> {
  readonly caseId: string;
  readonly died?: boolean;
}

export interface BandChange {
  readonly from: string;
  readonly to: string;
  readonly stays: number;
  readonly died: number;
  readonly survived: number;
}

export interface AlarmChange extends BeforeAndAfter<number> {
  readonly name: string;
  readonly raised: number;
  readonly dropped: number;
  /** The stays that ended in death, and that had this alarm in any of their results. */
  readonly deathsAlarmed: BeforeAndAfter<number>;
}

export interface BacktestReport {
  readonly formatVersion: 1;
  readonly bootstrap: Required<BootstrapOptions>;
  readonly counts: Readonly<Record<'results' | 'stays' | 'scored' | 'deaths' | 'changedBand' | 'failed', number>>;
  readonly bandChanges: readonly BandChange[];
  /** The largest change of risk first. */
  readonly moves: readonly Move[];
  /** Absent where no outcome is known. The difference is after less before. */
  readonly accuracy?: BeforeAndAfter<Performance> & { readonly difference: Scorecard };
  readonly alarms: readonly AlarmChange[];
  readonly calls: BeforeAndAfter<number> & { readonly reused: number };
  readonly tokens: BeforeAndAfter<number>;
  readonly warnings: readonly string[];
}

const BANDS = ['low', 'medium', 'high', INSUFFICIENT];

const ALARMS: Readonly<Record<string, (side: Side) => boolean>> = {
  'urgency now': ({ isUrgent }) => isUrgent,
  'high band': ({ band }) => band === 'high',
  either: ({ isUrgent, band }) => isUrgent || band === 'high',
};

const countOf = <Item>(items: readonly Item[], test: (item: Item) => unknown): number => items.filter(test).length;

const both = <Value>(valueOf: (side: 'before' | 'after') => Value): BeforeAndAfter<Value> => ({
  before: valueOf('before'),
  after: valueOf('after'),
});

function bandChangesOf(stays: readonly Pair[]): BandChange[] {
  return BANDS.flatMap((from) =>
    BANDS.flatMap((to) => {
      const members = stays.filter(({ before, after }) => before.band === from && after.band === to);
      const [died, survived] = [true, false].map((outcome) => countOf(members, ({ died }) => died === outcome));
      return members.length > 0 ? { from, to, stays: members.length, died: died!, survived: survived! } : [];
    }),
  );
}

function movesOf(stays: readonly Pair[]): Move[] {
  const distance = ({ before, after }: Pair): number => Math.abs(after.risk - before.risk);
  const shown = ({ deliberationId, band, risk }: Side): Move['before'] =>
    band === INSUFFICIENT ? { deliberationId, band } : { deliberationId, band, risk };
  return stays
    .filter(({ before, after }) => before.band !== after.band)
    .sort((a, b) => distance(b) - distance(a))
    .map((pair) => ({ caseId: pair.caseId, died: pair.died, ...both((side) => shown(pair[side])) }));
}

function accuracyOf(known: readonly Pair[], options: BootstrapOptions): BacktestReport['accuracy'] {
  if (known.length === 0) return undefined;
  const rowsOf = (side: 'before' | 'after'): (ScoredRow & { baseline: number })[] =>
    known.map((pair) => ({
      risk: pair[side].risk,
      baseline: pair.before.risk,
      died: pair.died === true,
      patient: pair.patient,
    }));
  return {
    ...both((side) => performanceOf(rowsOf(side), options)),
    difference: pairedPerformance(rowsOf('after'), options),
  };
}

function alarmsOf(pairs: readonly Pair[]): AlarmChange[] {
  return Object.entries(ALARMS).map(([name, sounds]) => ({
    name,
    ...both((side) => countOf(pairs, (pair) => sounds(pair[side]))),
    raised: countOf(pairs, ({ before, after }) => sounds(after) && !sounds(before)),
    dropped: countOf(pairs, ({ before, after }) => sounds(before) && !sounds(after)),
    deathsAlarmed: both(
      (side) => new Set(pairs.flatMap((pair) => (pair.died && sounds(pair[side]) ? pair.caseId : []))).size,
    ),
  }));
}

function warningsOf({ pairs, failures, gone, warnings }: Rerun, known: readonly Pair[]): string[] {
  const [seen, deaths] = [countOf(known, ({ isSeen }) => isSeen), countOf(known, ({ died }) => died)];
  const isUntouched =
    pairs.length > 0 && pairs.every(({ before, after }) => before.deliberationId === after.deliberationId);
  return [
    isUntouched && 'The change alters nothing that these results depend on.',
    failures.length > 0 && `Results that failed under the change, and are in no figure: ${failures.length}.`,
    gone > 0 && `Results that were erased or archived meanwhile: ${gone}.`,
    known.length === 0 &&
      'No stay has an outcome and a result by hour 48, so accuracy is not compared. `consilium outcomes add` records outcomes.',
    seen > 0 &&
      `The new bundle was fitted on ${seen} of the ${known.length} stays with an outcome, which flatters it. --since takes later ones.`,
    known.length > 0 &&
      Math.min(deaths, known.length - deaths) < FEW_DEATHS &&
      `With deaths in ${deaths} of ${known.length} stays, the difference in accuracy is very uncertain.`,
    ...warnings,
  ].filter((warning) => warning !== false);
}

/** Bands and accuracy count each stay once. Alarms and tokens count every result. */
export function compareRerun(rerun: Rerun, bootstrap: Required<BootstrapOptions>): BacktestReport {
  // In a fixed order, so that the intervals do not depend on which fork finished first.
  const pairs = rerun.pairs.toSorted((a, b) => compareText(a.caseId, b.caseId));
  const stays = pairs.filter(({ standsForStay }) => standsForStay);
  const known = stays.filter(({ isScorable }) => isScorable);
  const moves = movesOf(stays);
  const total = (field: 'calls' | 'tokens' | 'reusedCalls'): BeforeAndAfter<number> =>
    both((side) => sum(pairs.map((pair) => pair[side][field])));
  return {
    formatVersion: 1,
    bootstrap,
    counts: {
      results: pairs.length,
      stays: stays.length,
      scored: known.length,
      deaths: countOf(known, ({ died }) => died),
      changedBand: moves.length,
      failed: rerun.failures.length,
    },
    bandChanges: bandChangesOf(stays),
    moves,
    accuracy: accuracyOf(known, bootstrap),
    alarms: alarmsOf(pairs),
    calls: { ...total('calls'), reused: total('reusedCalls').after },
    tokens: total('tokens'),
    warnings: warningsOf(rerun, known),
  };
}
