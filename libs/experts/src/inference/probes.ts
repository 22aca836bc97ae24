import { seededRandom } from '#engine';
import type { EncodedStay, Encoder } from '../features/encoder';
import { PROFILE_WIDTH } from '../features/layout';
import type { ExpertModels, ExpertName } from './expert-models';

const PROBES = 8;
/** The largest difference in log-odds that float32 arithmetic explains. */
export const AGREEMENT_TOLERANCE = 1e-4;

/** Made-up tensors of stays of several lengths. A bundle records what PyTorch and LightGBM said of them. */
export function probesFor({
  layout,
  sequenceColumns,
  summaryColumns,
}: Encoder): Pick<EncodedStay, 'sequence' | 'summary'>[] {
  const random = seededRandom('probes');
  const value = (): number => (random() < 0.3 ? 0 : 4 * random() - 2);
  const width = sequenceColumns.length;
  return Array.from({ length: PROBES }, (_, probe) => {
    const start = Math.floor((probe * layout.steps) / PROBES) * width;
    const sequence = Float32Array.from({ length: layout.steps * width }, (_, at) => {
      if (at < start) return 0;
      return at % width === PROFILE_WIDTH ? 1 : value();
    });
    return { sequence, summary: Float32Array.from(summaryColumns, value) };
  });
}

/** The largest difference between onnxruntime's log-odds on the probes and those of the framework that trained it. */
export async function disagreement(
  models: ExpertModels,
  name: ExpertName,
  expected: readonly number[],
): Promise<number> {
  const actual = await models.logOdds(name, probesFor(models.encoder));
  return Math.max(...Array.from(actual, (logOdds, index) => Math.abs(logOdds - (expected[index] ?? NaN))));
}
