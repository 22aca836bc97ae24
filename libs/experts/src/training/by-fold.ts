import { mapConcurrently } from '#engine';

const BATCH = 128;
const BATCHES_IN_FLIGHT = 8;

/** Runs `predict` on batches of rows that share a fold, and returns its results in the order of the rows. */
export async function byFold<Value>(
  folds: readonly number[],
  predict: (fold: number, rows: readonly number[]) => Promise<readonly Value[]>,
): Promise<Value[]> {
  const batches = [...new Set(folds)].flatMap((fold) => {
    const rows = [...folds.keys()].filter((row) => folds[row] === fold);
    const count = Math.ceil(rows.length / BATCH);
    return Array.from({ length: count }, (_, index) => ({
      fold,
      rows: rows.slice(index * BATCH, (index + 1) * BATCH),
    }));
  });
  const results = new Array<Value>(folds.length);
  const predicted = mapConcurrently(batches, BATCHES_IN_FLIGHT, async ({ fold, rows }) => ({
    rows,
    values: await predict(fold, rows),
  }));
  for await (const { rows, values } of predicted) rows.forEach((row, index) => (results[row] = values[index]!));
  return results;
}
