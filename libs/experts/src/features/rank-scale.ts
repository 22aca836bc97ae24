import { z } from 'zod';

/** Maps a value to the normal score of its rank among the training values, so that no outlier dominates. */
export const rankScaleSchema = z
  .object({ knots: z.array(z.number()), scores: z.array(z.number()) })
  .refine(({ knots, scores }) => knots.length === scores.length, 'needs one score for each knot');

export type RankScale = z.infer<typeof rankScaleSchema>;

const LOWER_QUANTILES = [0.002, 0.006, 0.015, 0.03, 0.06, 0.1, 0.16, 0.23, 0.31, 0.4];
const QUANTILES = [...LOWER_QUANTILES, 0.5, ...LOWER_QUANTILES.map((share) => 1 - share).reverse()];

/** Tukey's lambda distribution with lambda 0.14, which is close to the normal. */
const normalScore = (share: number): number => 4.91 * (share ** 0.14 - (1 - share) ** 0.14);

export function fitRankScale(values: readonly number[]): RankScale {
  const sorted = Float64Array.from(values, (value) => Number(value.toPrecision(5))).sort();
  if (!sorted.length) return { knots: [], scores: [] };
  const knots = [...new Set(QUANTILES.map((share) => sorted[Math.floor(share * sorted.length)]!))];
  const midRank = (knot: number): number => (sorted.indexOf(knot) + sorted.lastIndexOf(knot) + 1) / 2 / sorted.length;
  return { knots, scores: knots.map((knot) => Number(normalScore(midRank(knot)).toFixed(3))) };
}

/** A missing value becomes 0, the score of the median. */
export function rescale({ knots, scores }: RankScale, value: number): number {
  if (Number.isNaN(value) || !knots.length) return 0;
  let upper = 0;
  while (upper < knots.length && knots[upper]! < value) upper++;
  if (upper === 0) return scores[0]!;
  if (upper === knots.length) return scores[upper - 1]!;
  const along = (value - knots[upper - 1]!) / (knots[upper]! - knots[upper - 1]!);
  return scores[upper - 1]! + along * (scores[upper]! - scores[upper - 1]!);
}
