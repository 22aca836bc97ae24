import { CARE_UNITS, findVariable, type Profile } from '#ehr/pure';
import { mean, quantile } from '#evaluation/pure';
import { type Chart, firstHours, isVentilated, withSeries, withVariables } from '../features/chart';
import { kindOf } from '../features/series';
import { STATISTICS } from '../features/statistics';
import type { Assessor, Risks } from '../inference/assessor';
import { rounded } from '../maths';
import { byFold } from './by-fold';
import { figureOf, type Habit, type Measurement, scoreOf, scoreWithIntervals } from './figures';
import { isBenchmarkVariable } from './views';

/** Stays, each with the models that never saw it: `assessors[folds[row]]`. */
export interface UnseenStays {
  readonly charts: readonly Chart[];
  readonly died: readonly boolean[];
  readonly folds: readonly number[];
  readonly assessors: readonly Assessor[];
}

export const EXPERTS_ONLY = 'experts-only head';

const SCENARIOS: Record<string, (chart: Chart) => Chart> = {
  'first 6 hours': (chart) => firstHours(chart, 6),
  'first 12 hours': (chart) => firstHours(chart, 12),
  'first 24 hours': (chart) => firstHours(chart, 24),
  'the 17 benchmark variables': (chart) => withVariables(chart, isBenchmarkVariable),
};

const SUBGROUPS: Record<string, (profile: Profile) => boolean> = {
  female: ({ sex }) => sex === 'female',
  male: ({ sex }) => sex === 'male',
  'under 50': ({ age = NaN }) => age < 50,
  '50 to 64': ({ age = NaN }) => age >= 50 && age < 65,
  '65 to 79': ({ age = NaN }) => age >= 65 && age < 80,
  '80 and over': ({ age = NaN }) => age >= 80,
  ...Object.fromEntries(
    CARE_UNITS.map((unit) => [`${unit.replace('_', ' ')} unit`, ({ careUnit }: Profile) => careUnit === unit]),
  ),
};

function subset(
  { charts, died, folds, assessors }: UnseenStays,
  keep: (chart: Chart, row: number) => boolean,
): UnseenStays {
  const kept = charts.map(keep);
  const pick = <Item>(items: readonly Item[]): Item[] => items.filter((_, row) => kept[row]);
  return { charts: pick(charts), died: pick(died), folds: pick(folds), assessors };
}

export function risksOf(
  { charts, folds, assessors }: UnseenStays,
  view = (chart: Chart): Chart => chart,
): Promise<Risks[]> {
  return byFold(folds, (fold, rows) => assessors[fold]!.risks(rows.map((row) => view(charts[row]!))));
}

const blended = (risks: readonly Risks[]): number[] => risks.map(({ risk }) => risk);

export async function measure(
  stays: UnseenStays,
  experts: readonly string[],
  risks: readonly Risks[],
): Promise<Measurement> {
  const { charts, died } = stays;
  const scenarios = [];
  for (const [name, view] of Object.entries(SCENARIOS)) {
    scenarios.push(scoreOf(name, died, blended(await risksOf(stays, view))));
  }
  const subgroups = Object.entries(SUBGROUPS).map(([name, holds]) => {
    const pick = <Item>(items: readonly Item[]): Item[] => items.filter((_, row) => holds(charts[row]!.profile));
    return scoreWithIntervals(name, pick(died), blended(pick(risks)));
  });
  const own = (expert: number): number[] => risks.map(({ experts }) => experts[expert]!);
  return {
    models: [
      ...experts.map((name, expert) => scoreOf(name, died, own(expert))),
      scoreWithIntervals(EXPERTS_ONLY, died, blended(risks)),
    ],
    scenarios,
    subgroups: subgroups.filter(({ stays }) => stays > 0),
  };
}

/** A variable is audited where this share of stays lacks it, on at most this many of them. */
const AUDITED_WHEN_LACKING = 0.05;
const AUDITED_STAYS = 400;

/** The middle of the reference range, or the typical value where there is no such range. */
function unremarkableValue(charts: readonly Chart[], variable: string): number {
  const { low, high } = findVariable(variable)?.reference ?? {};
  if (low !== undefined && high !== undefined) return rounded((low + high) / 2, 2);
  const means = charts.flatMap(({ series }) => (series.has(variable) ? STATISTICS.mean(series.get(variable)!) : []));
  return rounded(quantile(means, 0.5), 2);
}

/**
 * Looks for shortcuts: how the risk moves when a stay that lacks a variable is given an unremarkable value of it.
 * A vital sign is added every hour, as a monitor would send it; anything else once, half-way through the stay.
 */
export async function auditHabits(all: UnseenStays, variables: readonly string[]): Promise<Habit[]> {
  const ventilated = subset(all, isVentilated);
  const audits = variables.flatMap((variable) => {
    if (kindOf(variable) === 'flag') return [];
    return (kindOf(variable) === 'vital' ? [all, ventilated] : [all]).map((stays) => ({ variable, stays }));
  });
  const habits: Habit[] = [];
  for (const { variable, stays } of audits) {
    const [having, lacking] = [true, false].map((has) => subset(stays, ({ series }) => series.has(variable) === has));
    if (lacking!.charts.length <= AUDITED_WHEN_LACKING * stays.charts.length) continue;
    const sample = subset(lacking!, (_, row) => row < AUDITED_STAYS);
    const added = unremarkableValue(all.charts, variable);
    const add = (chart: Chart): Chart => {
      const isCharted = (hour: number): boolean => kindOf(variable) === 'vital' || hour === chart.hours >> 1;
      const values = Float32Array.from({ length: chart.hours }, (_, hour) => (isCharted(hour) ? added : NaN));
      return withSeries(chart, variable, values);
    };
    const [before, after] = await Promise.all([risksOf(sample), risksOf(sample, add)]);
    habits.push({
      variable,
      ventilatedOnly: stays === ventilated,
      shareMeasured: rounded(having!.charts.length / stays.charts.length, 3),
      mortalityWith: figureOf(mean(having!.died.map(Number))),
      mortalityWithout: figureOf(mean(lacking!.died.map(Number))),
      added,
      shift: rounded(mean(blended(after)) - mean(blended(before)), 4),
    });
  }
  return habits;
}
