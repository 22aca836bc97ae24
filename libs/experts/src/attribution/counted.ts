import type { Chart } from '../features/chart';
import { distanceBeyond, distanceOn, opposite, standingLevels } from '../features/distance';
import type { EncodedStay, Encoder } from '../features/encoder';
import { STATISTICS } from '../features/statistics';
import { SUMMARY_MEANINGS } from '../features/summaries';
import type { Counted, Danger } from '../pure';

/** So small that how unusual a summary is decides only where the trees are silent. */
const SCORE_WEIGHT = 1e-4;

/** Less is what rounding leaves of a typical value. */
const LEAST_SCORE = 0.01;

interface Reading {
  readonly encoder: Encoder;
  readonly chart: Chart;
  readonly stay: EncodedStay;
  /** The trees' Shapley values by summary column, where the trees were asked. */
  readonly credits?: Float64Array;
}

/** Names what counted most in each variable's course, in the direction of its attribution. */
export function countedIn(
  reading: Reading,
  attributions: Readonly<Record<string, number>>,
  dangers: readonly Danger[],
): Record<string, Counted> {
  const entries = Object.entries(attributions).flatMap(([variable, attribution]) => {
    const danger = dangers.find((it) => it.variable === variable && attribution > 0 && it.logOdds > attribution / 2);
    const counted = danger
      ? ({ side: danger.side, summary: 'latest' } as const)
      : leadingSummary(reading, variable, Math.sign(attribution));
    return counted ? [[variable, counted] as const] : [];
  });
  return Object.fromEntries(entries);
}

function leadingSummary(
  { encoder, chart, stay, credits }: Reading,
  variable: string,
  sign: number,
): Counted | undefined {
  const { layout, summaryColumns } = encoder;
  const candidates = new Map<string, { column: number; weight: number }>();
  for (const column of encoder.summaryColumnsOf(variable)) {
    const { side, statistic } = summaryColumns[column]!;
    // Every distance can only raise the risk, so one that is less than usual cannot be why it rose.
    if (!side || sign * stay.summary[column]! < LEAST_SCORE) continue;
    const key = `${side} ${SUMMARY_MEANINGS[statistic!]}`;
    const candidate = candidates.get(key) ?? { column, weight: 0 };
    candidate.weight += sign * ((credits?.[column] ?? 0) + SCORE_WEIGHT * stay.summary[column]!);
    candidates.set(key, candidate);
  }
  const [best] = [...candidates.values()].sort((one, other) => other.weight - one.weight);
  if (!best) return undefined;

  const { side, statistic } = summaryColumns[best.column]! as Required<(typeof summaryColumns)[number]>;
  const summary = SUMMARY_MEANINGS[statistic]!;
  if (sign < 0) return { side, summary };
  // A severe value counts on both sides, and lies on one.
  const { range } = layout.series.find(({ name }) => name === variable)!.distance!;
  const levels = standingLevels(chart, variable)!;
  const [own, read] = [distanceBeyond, distanceOn].map((distance) =>
    STATISTICS[statistic](levels.map((level) => distance(range, side, level))),
  );
  return { side: own! < read! / 2 ? opposite(side) : side, summary };
}
