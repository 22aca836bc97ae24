import { assertPaired } from './samples';

/** Whose each case is. One patient's stays are not independent, so intervals are by patient. */
export type Patients = readonly string[];

/** Numbers the patients from 0, in the order in which they first appear. */
export function clustersOf(size: number, patients?: Patients): { clusterOf: Int32Array; clusters: number } {
  const clusterOf = Int32Array.from({ length: size }, (_, index) => index);
  if (!patients) return { clusterOf, clusters: size };
  assertPaired(clusterOf, patients);
  const numbers = new Map<string, number>();
  patients.forEach((patient, index) => {
    if (!numbers.has(patient)) numbers.set(patient, numbers.size);
    clusterOf[index] = numbers.get(patient)!;
  });
  return { clusterOf, clusters: numbers.size };
}

/** The variance of a sum of terms with mean 0 that are independent between patients: the sandwich estimator. */
export function clusteredVariance(terms: ArrayLike<number>, patients?: Patients): number {
  const { clusterOf, clusters } = clustersOf(terms.length, patients);
  const totals = new Float64Array(clusters);
  clusterOf.forEach((cluster, index) => (totals[cluster]! += terms[index]!));
  return totals.reduce((sum, total) => sum + total ** 2, 0);
}
