import { findVariable } from '#ehr/pure';
import { mean, quantile } from '#evaluation/pure';
import { type Chart, isMeasured } from '../features/chart';
import { shareWith } from '../features/fit-layout';
import { variablesOf } from '../features/layout';
import { kindOf } from '../features/series';
import { STATISTICS } from '../features/statistics';
import type { Risks } from '../inference/assessor';
import { rounded } from '../maths';
import { bandAt, type BundleSummary, type ObservedRate, type RiskBand } from '../pure';
import type { TrainingSet } from './fit-models';

const BANDS: RiskBand[] = [
  { name: 'low', from: 0, stays: 0, observedMortality: null },
  { name: 'medium', from: 0.1, stays: 0, observedMortality: null },
  { name: 'high', from: 0.3, stays: 0, observedMortality: null },
];

/** A median of fewer stays than this would come close to showing one patient's value. */
const LEAST_FOR_MEDIAN = 10;

const RISK_STEPS = [0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
/** Steps are joined until each holds this many stays. */
const LEAST_FOR_RATE = 50;
/** A range leaves out this share of values on each side, and at least as many values as a median needs. */
const OUTERMOST = 0.001;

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
    ...describeRisks(
      died,
      risks.map(({ risk }) => risk),
    ),
    medians: Object.fromEntries(variables.flatMap((name) => mediansOf(set, name))),
    ranges: Object.fromEntries(variables.flatMap((name) => rangeOf(charts, name))),
  };
}

/** How many died: in all, in each band, and near each risk. */
export function describeRisks(
  died: readonly boolean[],
  risks: readonly number[],
  bands: readonly RiskBand[] = BANDS,
): Pick<Description, 'prevalence' | 'bands' | 'observed'> {
  return {
    prevalence: rounded(mean(died.map(Number)), 4),
    bands: bands.map((band) => {
      const outcomes = died.filter((_, row) => bandAt(bands, risks[row]!) === band).map(Number);
      return {
        ...band,
        stays: outcomes.length,
        observedMortality: outcomes.length ? rounded(mean(outcomes), 3) : null,
      };
    }),
    observed: observedRates(died, risks),
  };
}

export function observedRates(died: readonly boolean[], risks: readonly number[]): ObservedRate[] {
  const within = (from: number, to: number): boolean[] =>
    died.filter((_, row) => risks[row]! >= from && risks[row]! < to);
  const edges = [0];
  for (const step of RISK_STEPS) {
    if (Math.min(within(edges.at(-1)!, step).length, within(step, 1).length) >= LEAST_FOR_RATE) edges.push(step);
  }
  return edges.map((from, index) => {
    const to = edges[index + 1] ?? 1;
    const outcomes = within(from, to).map(Number);
    return { from, to, stays: outcomes.length, mortality: rounded(mean(outcomes), 3) };
  });
}

/** An amount has none, since its size depends on how often it is charted. */
function rangeOf(charts: readonly Chart[], variable: string): [string, { low: number; high: number }][] {
  if (['flag', 'amount'].includes(kindOf(variable))) return [];
  const values = charts.flatMap(({ series }) => Array.from(series.get(variable)?.filter(isMeasured) ?? []));
  const outer = Math.max(LEAST_FOR_MEDIAN, Math.floor(OUTERMOST * values.length));
  if (values.length < 10 * outer) return [];
  const sorted = Float32Array.from(values).sort();
  return [[variable, { low: rounded(sorted[outer]!, 2), high: rounded(sorted.at(-1 - outer)!, 2) }]];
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
