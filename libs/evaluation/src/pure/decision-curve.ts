import { assertPaired, type Labels } from './samples';

/**
 * True positives per case, less false positives at the odds of the threshold, when everyone at or above it is
 * treated (Vickers and Elkin, Medical Decision Making 2006).
 */
export function netBenefit(labels: Labels, risks: ArrayLike<number>, threshold: number): number {
  assertPaired(labels, risks);
  let benefit = 0;
  for (let index = 0; index < risks.length; index++) {
    if (risks[index]! >= threshold) benefit += labels[index] ? 1 : -threshold / (1 - threshold);
  }
  return benefit / risks.length;
}
