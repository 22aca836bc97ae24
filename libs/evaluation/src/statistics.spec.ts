import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import * as stats from './index';

const expected = JSON.parse(readFileSync(join(__dirname, '../reference/expected.json'), 'utf8'));
const near = (value: number) => expect.closeTo(value, 10);

describe.each<any>(expected.samples)('against scikit-learn: $name', (sample) => {
  const { labels, risks, counts } = sample;

  it.each(['auroc', 'auprc', 'minPrecisionRecall', 'brier', 'calibrationError'] as const)('%s', (metric) => {
    expect(stats[metric](labels, risks)).toEqual(near(sample[metric]));
    expect(stats.scorecard(labels, risks, { resamples: 2 })[metric].value).toEqual(near(sample[metric]));
  });

  it('calibration curve and net benefit', () => {
    const bins = stats.calibrationBins(labels, risks);
    expect(bins.map((bin) => bin.observed)).toEqual(sample.observed.map(near));
    expect(bins.map((bin) => bin.predicted)).toEqual(sample.predicted.map(near));
    expect(stats.netBenefit(labels, risks, 0.2)).toEqual(near(sample.netBenefit));
  });

  it('a resample, given as counts', () => {
    expect(new stats.Ranking(labels, risks).discrimination(counts)).toMatchObject({
      auroc: near(sample.resampledAuroc),
      auprc: near(sample.resampledAuprc),
    });
    expect(stats.brier(labels, risks, counts)).toEqual(near(sample.resampledBrier));
  });
});

describe('against SciPy', () => {
  it.each<number[]>(expected.wilson)('Wilson interval of %d in %d', (successes, trials, low, high) => {
    expect(stats.wilson(successes, trials)).toEqual({ low: near(low), high: near(high) });
  });

  it.each<number[]>(expected.fisher)('Fisher on %d %d / %d %d', (a, b, c, d, p) => {
    expect(stats.fisherExact(a, b, c, d)).toEqual(near(p));
  });

  it.each<number[]>(expected.mcnemar)('McNemar on %d and %d', (first, second, p) => {
    expect(stats.mcnemar(first, second)).toEqual(near(p));
  });

  it('Pearson, quantile and macro F1', () => {
    const { pearson, macroF1 } = expected;
    expect(stats.pearson(pearson.x, pearson.y)).toEqual(near(pearson.r));
    expect(stats.quantile(pearson.x, 0.3)).toEqual(near(pearson.quantile));
    expect(stats.macroF1(macroF1.truth, macroF1.predicted)).toEqual(near(macroF1.f1));
  });

  it('the bootstrap interval, within the noise of two different sets of draws', () => {
    const { labels, risks } = expected.samples[0];
    const { auroc } = stats.scorecard(labels, risks, { resamples: 1000 });
    for (const end of ['low', 'high', 'sd'] as const) {
      expect(Math.abs(auroc[end] - expected.aurocInterval[end])).toBeLessThan(end === 'sd' ? 0.003 : 0.008);
    }
  });
});

describe('bootstrap', () => {
  const { labels, risks } = expected.samples[0];
  const options = { resamples: 100 };

  it('draws the same resamples for any statistic, and others for another seed', () => {
    const pairs = risks.map((risk: number, index: number) => [labels[index], risk]);
    const statistic = (sample: readonly any[]) =>
      stats.auroc(
        sample.map(([label]) => label),
        sample.map(([, risk]) => risk),
      );
    const general = stats.bootstrap(pairs, statistic, options);
    expect(stats.scorecard(labels, risks, options).auroc.low).toEqual(near(general.low));
    expect(stats.bootstrap(pairs, statistic, { ...options, seed: 1 }).low).not.toBe(general.low);
  });

  it('pairs a difference, so that a model with the same ranking differs by exactly nothing', () => {
    const squared = risks.map((risk: number) => risk ** 2);
    const difference = stats.pairedDifference(labels, squared, risks, options);
    expect(difference.auroc).toMatchObject({ value: 0, low: 0, high: 0 });
    expect(difference.brier.value).toEqual(near(stats.brier(labels, squared) - stats.brier(labels, risks)));
  });

  it('leaves out resamples that hold no death', () => {
    expect(stats.scorecard([1, 0, 0], [0.9, 0.2, 0.1], options).auroc).toMatchObject({ value: 1, low: 1, high: 1 });
  });
});

it('AUROC is the share of rightly ordered pairs', () => {
  const cases = fc.array(fc.tuple(fc.boolean(), fc.integer({ min: 0, max: 5 })), { maxLength: 20 });
  const property = fc.property(cases, (pairs) => {
    const scoresOf = (label: boolean) => pairs.filter(([died]) => died === label).map(([, score]) => score);
    const wins = scoresOf(true).flatMap((dead) => scoresOf(false).map((alive) => (Math.sign(dead - alive) + 1) / 2));
    const auroc = stats.auroc(
      pairs.map(([died]) => died),
      pairs.map(([, score]) => score),
    );
    expect(auroc).toEqual(wins.length > 0 ? near(stats.mean(wins)) : NaN);
  });
  fc.assert(property, { seed: 1 });
});

it('refuses columns that do not pair up', () => {
  expect(() => stats.auroc([0, 1], [0.1])).toThrow('2 and 1 values');
  expect(() => stats.brier([0, 1], [0.1, NaN])).toThrow('value 1 is NaN');
});

it('counts a missing prediction as a miss, and no class', () => {
  expect(stats.macroF1(['a', 'a', 'b'], ['a', undefined, 'b'])).toEqual(near((2 / 3 + 1) / 2));
});

it('escapes what a chart is given', () => {
  const axis = { title: 'x', from: 0, to: 1 };
  const { text } = stats.lineChart('t', axis, axis, [{ name: '<script>"', points: [[0.5, 1]] }]);
  expect(text).toContain('&#60;script&#62;&#34;');
  expect(text).toContain('points="180,0"');
});
