import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { seededRandom } from '#engine';
import { readJson } from '../bundle/json-file';
import type { Chart } from '../features/chart';
import type { Encoder } from '../features/encoder';
import { type Column, PROFILE_WIDTH } from '../features/layout';
import { probesFor } from '../inference/probes';
import { JobFolder, type TrainingContext } from './job-folder';
import type { Recipe } from './recipes';
import { relevanceOf } from './relevance';
import type { ViewMaker } from './views';

export type Device = 'auto' | 'cpu' | 'cuda';

export interface TrainingSet {
  readonly encoder: Encoder;
  readonly charts: readonly Chart[];
  readonly died: readonly boolean[];
  readonly targets: readonly (readonly number[])[];
  readonly folds: readonly number[];
  readonly views: ViewMaker;
}

const resultSchema = z.object({ device: z.string(), probes: z.record(z.string(), z.array(z.number())) });

export interface FittedModels extends z.infer<typeof resultSchema> {
  /** The folder of the models that saw every stay, or all but one fold. */
  folder(heldOutFold?: number): string;
}

/** Writes the tensors, and has the trainer fit each expert for each fold and on all stays. */
export async function fitModels(
  { encoder, charts, died, targets, folds, views }: TrainingSet,
  recipe: Recipe,
  { seed, scratch, runTrainer, progress, device, workers }: TrainingContext & { device: Device; workers: number },
): Promise<FittedModels> {
  const job = new JobFolder(await mkdtemp(join(scratch, 'experts-')));
  const sequenceShape = [encoder.layout.steps, encoder.sequenceColumns.length];
  const summaryShape = [encoder.summaryColumns.length];
  const random = seededRandom(`views:${seed}`);
  const report = progress('Computing features');
  for (const [index, chart] of charts.entries()) {
    const drawn = recipe.views && [
      ...Array.from({ length: recipe.views.complete }, () => views.complete(chart, random)),
      ...Array.from({ length: recipe.views.partial }, () => views.partial(chart, random)),
    ];
    const encoded = (drawn ?? [chart]).map((view) => encoder.encode(view));
    job.append('sequence', [encoded.length, ...sequenceShape], ...encoded.map(({ sequence }) => sequence));
    job.append('summary', [encoded.length, ...summaryShape], ...encoded.map(({ summary }) => summary));
    job.append('targets', [targets[index]!.length], Float32Array.from(targets[index]!));
    job.append('died', [], Float32Array.of(Number(died[index])));
    report(index + 1, charts.length);
    // Lets the progress bar draw, and Ctrl-C through.
    await setImmediate();
  }
  for (const { sequence, summary } of probesFor(encoder)) {
    job.append('probe-sequence', sequenceShape, sequence);
    job.append('probe-summary', summaryShape, summary);
  }
  const groupOf = (column: Column): number => encoder.groups.findIndex(({ group }) => group === column.group);
  job.finish({
    seed,
    device,
    workers,
    folds,
    completeViews: recipe.views?.complete ?? 1,
    profileWidth: PROFILE_WIDTH,
    sequenceGroups: encoder.sequenceColumns.map(groupOf),
    summaryGroups: encoder.summaryColumns.map(groupOf),
    ...relevanceOf(encoder),
    experts: Object.fromEntries(Object.entries(recipe.experts).map(([name, { settings }]) => [name, settings])),
  });

  await runTrainer('experts', job.path, progress('Fitting experts'));
  return {
    ...(await readJson(join(job.path, 'result.json'), resultSchema)),
    folder: (fold) => join(job.path, fold === undefined ? 'final' : `fold-${fold}`),
  };
}
