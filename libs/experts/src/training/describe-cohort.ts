import { findVariable } from '#ehr/pure';
import { mean, quantile } from '#evaluation/pure';
import { shareWith } from '../features/fit-layout';
import { variablesOf } from '../features/layout';
import { STATISTICS } from '../features/statistics';
import type { Risks } from '../inference/assessor';
import { rounded } from '../maths';
import { bandAt, type BundleSummary, type RiskBand } from '../pure';
import type { TrainingSet } from './fit-models';

const BANDS: RiskBand[] = [
  { name: 'low', from: 0, stays: 0, observedMortality: null },
  { name: 'medium', from: 0.1, stays: 0, observedMortality: null },
  { name: 'high', from: 0.3, stays: 0, observedMortality: null },
];

/** A median of fewer stays than this would come close to showing one patient's value. */
const LEAST_FOR_MEDIAN = 10;

type Description = Omit<BundleSummary, 'id' | 'expertsId' | 'name' | 'recipe' | 'heads'>;

/** What workflows may say of the training stays. The risks are out of fold. */
export function describeCohort(set: TrainingSet, experts: readonly string[], risks: readonly Risks[]): Description {
  const { encoder, charts, died } = set;
  const variables = variablesOf(encoder.layout);
  const percentile = (expert: number, share: number): number => {
    const all = risks.map(({ experts }) => experts[expert]!);
    return rounded(quantile(all, share), 4);
  };
  return {
    experts: experts.map((name, at) => ({ name, percentiles: { p40: percentile(at, 0.4), p70: percentile(at, 0.7) } })),
    variables,
    measuredShare: Object.fromEntries(variables.map((name) => [name, rounded(shareWith(charts, name), 3)])),
    prevalence: rounded(mean(died.map(Number)), 4),
    bands: BANDS.map((band) => {
      const outcomes = died.filter((_, row) => bandAt(BANDS, risks[row]!.risk) === band).map(Number);
      return {
        ...band,
        stays: outcomes.length,
        observedMortality: outcomes.length ? rounded(mean(outcomes), 3) : null,
      };
    }),
    medians: Object.fromEntries(variables.flatMap((name) => mediansOf(set, name))),
  };
}

function mediansOf(
  { charts, died }: TrainingSet,
  variable: string,
): [string, { survivors: number; deceased: number }][] {
  const [survivors = [], deceased = []] = [false, true].map((outcome) =>
    charts.flatMap((chart, row) => {
      const hourly = chart.series.get(variable);
      return hourly && died[row] === outcome ? STATISTICS.last(hourly) : [];
    }),
  );
  if (findVariable(variable)?.kind === 'flag' || Math.min(survivors.length, deceased.length) < LEAST_FOR_MEDIAN)
    return [];
  const median = (values: number[]): number => rounded(quantile(values, 0.5), 3);
  return [[variable, { survivors: median(survivors), deceased: median(deceased) }]];
}
