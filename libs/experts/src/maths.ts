export const sigmoid = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));
export const logit = (probability: number): number => Math.log(probability / (1 - probability));

/** Adding 0 turns -0, which JSON cannot hold, into 0. */
export const rounded = (value: number, decimals: number): number => Number(value.toFixed(decimals)) + 0;

export function dot(left: ArrayLike<number>, right: ArrayLike<number>, count = left.length): number {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += left[index]! * right[index]!;
  return sum;
}

/** Factors a symmetric positive definite matrix (Cholesky), and returns a solver of `matrix · x = b`. */
export function linearSolver(matrix: readonly Float64Array[]): (b: ArrayLike<number>) => Float64Array {
  const size = matrix.length;
  const lower = matrix.map(() => new Float64Array(size));
  lower.forEach((row, i) => {
    for (let j = 0; j <= i; j++) {
      const rest = matrix[i]![j]! - dot(row, lower[j]!);
      row[j] = i === j ? Math.sqrt(rest) : rest / lower[j]![j]!;
    }
  });
  return (b) => {
    const x = new Float64Array(size);
    lower.forEach((row, i) => (x[i] = (b[i]! - dot(row, x)) / row[i]!));
    for (let i = size - 1; i >= 0; i--) {
      for (let j = i + 1; j < size; j++) x[i]! -= lower[j]![i]! * x[j]!;
      x[i]! /= lower[i]![i]!;
    }
    return x;
  };
}
