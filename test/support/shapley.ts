/** Every coalition of the players. Coalition number n holds the players whose bits are set in n. */
export function allCoalitions(players: number): Uint8Array[] {
  return Array.from({ length: 2 ** players }, (_, bits) =>
    Uint8Array.from({ length: players }, (_, at) => (bits >> at) & 1),
  );
}

/** Shapley's own formula, from the game's value for each of `allCoalitions`. */
export function enumeratedShapley(players: number, values: ArrayLike<number>): number[] {
  const factorial = (n: number): number => (n > 1 ? n * factorial(n - 1) : 1);
  const coalitions = allCoalitions(players);
  return Array.from({ length: players }, (_, player) =>
    coalitions.reduce((sum, coalition, bits) => {
      if (coalition[player]) return sum;
      const size = coalition.filter(Boolean).length;
      const weight = (factorial(size) * factorial(players - size - 1)) / factorial(players);
      return sum + weight * (values[bits | (1 << player)]! - values[bits]!);
    }, 0),
  );
}

export function largestGap(left: ArrayLike<number>, right: ArrayLike<number>): number {
  if (left.length !== right.length) return Infinity;
  return Math.max(0, ...Array.from(left, (value, index) => Math.abs(value - right[index]!)));
}
