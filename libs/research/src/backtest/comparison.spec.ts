import { compareRerun } from './comparison';
import type { Pair, Side } from './pair';
import { servedResults } from './served';
import { backtestSections, moveSections } from './tables';

const side = (risk: number, band: string): Side => ({
  deliberationId: `with ${risk}`,
  risk,
  band,
  isUrgent: false,
  calls: 4,
  tokens: 100,
  reusedCalls: 0,
});

const pair = (caseId: string, died: boolean | undefined, before: Side, after: Side, changes = {}): Pair => ({
  ...{ deliberationId: 'd', caseId, patient: caseId, died, before, after },
  ...{ standsForStay: true, isScorable: died !== undefined, isSeen: false, ...changes },
});

const report = compareRerun(
  {
    pairs: [
      pair('stay-a', true, side(0.05, 'low'), side(0.6, 'high'), { isSeen: true }),
      pair('stay-a', true, side(0.5, 'high'), side(0.9, 'high'), { standsForStay: false, isScorable: false }),
      pair('stay-b', false, side(0.08, 'low'), side(0.07, 'low')),
      pair('stay-c', undefined, side(0.35, 'high'), side(0.4, 'insufficient')),
    ],
    failures: [],
    gone: 0,
    warnings: [],
  },
  { resamples: 5, seed: 1 },
);

it('counts a stay once for bands and accuracy, and every result for alarms and tokens', () => {
  expect(report.counts).toEqual({ results: 4, stays: 3, scored: 2, deaths: 1, changedBand: 2, failed: 0 });
  expect(report.bandChanges).toEqual([
    { from: 'low', to: 'low', stays: 1, died: 0, survived: 1 },
    { from: 'low', to: 'high', stays: 1, died: 1, survived: 0 },
    { from: 'high', to: 'insufficient', stays: 1, died: 0, survived: 0 },
  ]);
  expect(report.accuracy!.difference.auroc.value).toBe(1);
  expect(report.alarms[1]).toMatchObject({ before: 2, after: 2, raised: 1, dropped: 1, deathsAlarmed: { after: 1 } });
  expect(report.tokens).toEqual({ before: 400, after: 400 });
  expect(report.warnings[0]).toMatch(/fitted on 1 of the 2 stays/);
});

it('names cases only among the moves, the largest first, with no number for an insufficient result', () => {
  expect(
    moveSections(report)[0]!
      .rows.slice(1)
      .map((row) => row.slice(0, 4)),
  ).toEqual([
    ['stay-a', 'low 5.0%', 'high 60.0%', 'died'],
    ['stay-c', 'high 35.0%', 'insufficient', ''],
  ]);
  expect(JSON.stringify([backtestSections(report), { ...report, moves: [] }])).not.toContain('stay-');
});

it('takes a stay by its headline result, and scores none that has only later ones', () => {
  const [early, late] = [{ deliberationId: 'early' }, { deliberationId: 'late' }];
  const stays: any[] = [
    { outcome: { died: true }, results: [early, late], headline: early },
    { outcome: { died: true }, results: [late] },
    { results: [] },
  ];
  const taken = (all: boolean) =>
    servedResults(stays, all).map(
      ({ deliberationId, standsForStay, isScorable }) => `${deliberationId} ${standsForStay} ${isScorable}`,
    );
  expect(taken(false)).toEqual(['early true true', 'late true false']);
  expect(taken(true)).toEqual(['early true true', 'late false false', 'late true false']);
});
