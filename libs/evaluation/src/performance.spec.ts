import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import * as stats from './index';

const expected = JSON.parse(readFileSync(join(__dirname, '../reference/expected.json'), 'utf8'));
const near = (value: number) => expect.closeTo(value, 7);
const bounded = ([value, low, high]: number[]) => ({ value: near(value!), low: near(low!), high: near(high!) });
const rowsOf = ({ labels, risks, patients }: any): stats.ScoredRow[] =>
  risks.map((risk: number, index: number) => ({ risk, died: labels[index] === 1, patient: `p${patients[index]}` }));

describe.each<any>(expected.byPatient)('against statsmodels and scikit-learn: $name', (sample) => {
  const rows = rowsOf(sample);

  it('calibration, with intervals by patient', () => {
    expect(stats.calibrationOf(rows)).toEqual({
      observedOverExpected: bounded(sample.observedOverExpected),
      intercept: bounded(sample.intercept),
      slope: bounded(sample.slope),
    });
  });

  it('the line that recalibrates, with offsets too', () => {
    const lineOf = (options = {}) => Object.values(stats.calibrationLine(sample.labels, sample.risks, options));
    const offsets = sample.patients.map((patient: number) => patient % 3);
    expect(lineOf()).toEqual(sample.line.map(near));
    expect(lineOf({ offsets })).toEqual(sample.lineWithOffsets.map(near));
  });

  it('a threshold', () => {
    const shares = Object.entries<number[]>(sample.threshold).map(([name, figures]) => [name, bounded(figures)]);
    expect(stats.atThreshold(rows, 0.2)).toEqual({ threshold: 0.2, ...Object.fromEntries(shares) });
  });

  it("the spread of AUROC over resampled patients, within a tenth of SciPy's", () => {
    expect(Math.abs(stats.performanceOf(rows).metrics.auroc.sd / sample.aurocSd - 1)).toBeLessThan(0.1);
  });
});

it('is no surer for seeing each patient three times', () => {
  const rows = rowsOf(expected.byPatient[0]);
  const [once, thrice] = [rows, [...rows, ...rows, ...rows]].map((each) => {
    const { metrics, calibration } = stats.performanceOf(each, { resamples: 50 });
    return [metrics.auroc, ...Object.values(calibration)].flatMap(({ low, high }) => [low, high]);
  });
  expect(thrice).toEqual(once!.map(near));
});

it('gives a group without deaths an upper bound, and no line', () => {
  const rows = Array.from({ length: 20 }, (_, index) => ({ risk: 0.1, died: false, patient: `p${index}` }));
  expect(stats.calibrationOf(rows)).toEqual({
    observedOverExpected: bounded([0, 0, stats.wilson(0, 20).high / 0.1]),
    intercept: stats.UNDEFINED_FIGURE,
    slope: stats.UNDEFINED_FIGURE,
  });
  expect(stats.atThreshold(rows, 0.1)).toMatchObject({ flagRate: { value: 1 }, sensitivity: stats.UNDEFINED_FIGURE });
});

it.each([
  ['a threshold parts the outcomes', [0, 0, 1, 1], [0.1, 0.2, 0.2, 0.9]],
  ['every risk is the same', [0, 1, 0], [0.2, 0.2, 0.2]],
  ['there is no case', [], []],
])('has no line where %s', (_, labels, risks) => {
  expect(stats.calibrationLine(labels, risks)).toEqual({ intercept: NaN, slope: NaN });
});

it('finds the line under which expected deaths equal the observed, even from risks of 0 and 1', () => {
  const row = fc.tuple(fc.boolean(), fc.integer({ min: 0, max: 20 }));
  const property = fc.property(fc.array(row, { maxLength: 40 }), (drawn) => {
    const rows = [...drawn, [true, 4], [false, 4], [true, 9], [false, 9]] as [boolean, number][];
    const [labels, risks] = [rows.map(([died]) => died), rows.map(([, twentieths]) => twentieths / 20)];
    const { intercept, slope } = stats.calibrationLine(labels, risks);
    const odds = risks.map((risk) => Math.min(1 - 1e-6, Math.max(1e-6, risk))).map((risk) => risk / (1 - risk));
    const meanUnder = (a: number, b: number) => stats.mean(odds.map((each) => 1 / (1 + Math.exp(-a) * each ** -b)));
    const rate = near(stats.mean(labels.map(Number)));
    expect(meanUnder(intercept, slope)).toEqual(rate);
    expect(meanUnder(stats.calibrationIntercept(labels, risks).value, 1)).toEqual(rate);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('orders hours as numbers, and scores each on its own rows', () => {
  const rows = [120, 24, 24, 96].map((hour, index) => ({ hour, risk: hour / 240, died: index < 2, patient: 'a' }));
  expect(stats.performanceByHour(rows, { resamples: 2 })).toMatchObject([
    { name: 'hour 24', hour: 24, cases: 2, patients: 1, deaths: 1, meanRisk: 0.1 },
    { hour: 96, cases: 1, deaths: 0 },
    { hour: 120, cases: 1, deaths: 1 },
  ]);
});
