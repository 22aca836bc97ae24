import { clusteredVariance, type Patients } from './clusters';
import { UNDEFINED_FIGURE, Z, type Bounded, type Interval } from './samples';

/** Wilson's 95% score interval. With no trials it is the whole range. */
export function wilson(successes: number, trials: number): Interval {
  if (trials === 0) return { low: 0, high: 1 };
  const centre = (successes + Z ** 2 / 2) / (trials + Z ** 2);
  const margin = (Z * Math.sqrt((successes * (trials - successes)) / trials + Z ** 2 / 4)) / (trials + Z ** 2);
  return { low: successes === 0 ? 0 : centre - margin, high: successes === trials ? 1 : centre + margin };
}

/**
 * The share of hits, with Wilson's interval. A patient's cases tend to agree, so the cases count for less by the
 * design effect, and never for more. Unlike a bootstrap's, the interval has a width where there is no hit.
 */
export function proportion(hits: readonly boolean[], patients?: Patients): Bounded {
  const [successes, trials] = [hits.filter(Boolean).length, hits.length];
  if (trials === 0) return UNDEFINED_FIGURE;
  const value = successes / trials;
  const residuals = hits.map((hit) => Number(hit) - value);
  const designEffect = Math.max(1, clusteredVariance(residuals, patients) / (successes * (1 - value)) || 1);
  return { value, ...wilson(successes / designEffect, trials / designEffect) };
}

/** The two-sided p-value of Fisher's exact test on the table [[a, b], [c, d]]. */
export function fisherExact(a: number, b: number, c: number, d: number): number {
  const logChoose = logChooseUpTo(a + b + c + d);
  const [row, otherRow, column] = [a + b, c + d, a + c];
  const probabilityOf = (cell: number): number =>
    Math.exp(logChoose(row, cell) + logChoose(otherRow, column - cell) - logChoose(row + otherRow, column));

  // Tables exactly as likely as the one observed must count, whatever the rounding.
  const limit = probabilityOf(a) * (1 + 1e-9);
  let total = 0;
  for (let cell = Math.max(0, column - otherRow); cell <= Math.min(row, column); cell++) {
    const probability = probabilityOf(cell);
    if (probability <= limit) total += probability;
  }
  return Math.min(1, total);
}

/** The two-sided p-value of McNemar's exact test, from the cases that only one of two methods got right. */
export function mcnemar(onlyFirst: number, onlySecond: number): number {
  const discordant = onlyFirst + onlySecond;
  const logChoose = logChooseUpTo(discordant);
  let tail = 0;
  for (let count = 0; count <= Math.min(onlyFirst, onlySecond); count++) {
    tail += Math.exp(logChoose(discordant, count) - discordant * Math.LN2);
  }
  return Math.min(1, 2 * tail);
}

function logChooseUpTo(largest: number): (n: number, k: number) => number {
  const logFactorials = new Float64Array(largest + 1);
  for (let n = 2; n <= largest; n++) logFactorials[n] = logFactorials[n - 1]! + Math.log(n);
  return (n, k) => logFactorials[n]! - logFactorials[k]! - logFactorials[n - k]!;
}
