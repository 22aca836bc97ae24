export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** The population's, as in the paper. */
export function spread(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

/** Up to this many values, sorting by insertion is quicker than making a typed array. */
const FEW_VALUES = 64;

function ascending(values: readonly number[]): ArrayLike<number> {
  if (values.length > FEW_VALUES) return new Float64Array(values).sort();
  const sorted = values.slice();
  for (let next = 1; next < sorted.length; next++) {
    const value = sorted[next]!;
    let place = next;
    for (; place > 0 && sorted[place - 1]! > value; place--) sorted[place] = sorted[place - 1]!;
    sorted[place] = value;
  }
  return sorted;
}

export function median(values: readonly number[]): number {
  const sorted = ascending(values);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

const POWERS_OF_TEN = Array.from({ length: 9 }, (_, decimals) => 10 ** decimals);

/** Events hold rounded numbers, so that a last digit of `Math.exp` on another engine cannot break a replay. */
export function rounded(value: number, decimals = 4): number {
  const scale = POWERS_OF_TEN[decimals] ?? 10 ** decimals;
  return Math.round(value * scale) / scale + 0;
}

export function logit(probability: number): number {
  const bounded = Math.min(Math.max(probability, 1e-4), 1 - 1e-4);
  return Math.log(bounded / (1 - bounded));
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}
