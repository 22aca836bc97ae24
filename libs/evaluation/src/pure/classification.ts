import { assertPaired, mean } from './samples';

/**
 * The mean F1 over the classes, by default all that occur in either column. An undefined prediction is a miss for
 * its true class, and no class itself.
 */
export function macroF1<Class>(
  truth: readonly Class[],
  predicted: readonly (Class | undefined | null)[],
  classes: readonly Class[] = [...new Set([...truth, ...predicted])].filter(
    (name) => name !== undefined && name !== null,
  ),
): number {
  assertPaired(truth, predicted);
  return mean(
    classes.map((name) => {
      const hits = truth.filter((actual, index) => actual === name && predicted[index] === name).length;
      const mentions = [...truth, ...predicted].filter((other) => other === name).length;
      return mentions === 0 ? 0 : (2 * hits) / mentions;
    }),
  );
}
