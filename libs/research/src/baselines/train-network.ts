import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { embed } from '#baselines/host/embedding';
import { requireEncoder } from '#baselines/host/pins';
import { BASELINE, fitScales, hourlySteps, standardScore } from '#baselines/rules';
import type { BaselineOptions, Fitted } from '#baselines/rules';
import { WINDOW_HOURS } from '#ehr/pure';
import { sha256, UsageError } from '#engine';
import { scorecard, type Scorecard } from '#evaluation/pure';
import { JobFolder, splitCohort, type Cohort, type LabelledStay, type TrainingContext } from '#experts';
import type { DeliberatingHost } from '#platform';
import { learnFrom, type Learnt, type LessonOptions } from './lessons';

export interface PartScores {
  readonly part: 'validation' | 'test';
  readonly stays: number;
  readonly deaths: number;
  readonly metrics: Scorecard;
}

export interface TrainedNetwork {
  readonly network: NonNullable<Fitted['network']>;
  readonly onnx: Uint8Array;
  /** The one that was kept. */
  readonly epoch: number;
  readonly scores: readonly PartScores[];
  readonly learnt: readonly Learnt[];
}

/** The patients on whom the epoch is chosen. Of the five deaths that training asks for, this share takes one. */
const VALIDATION_SHARE = 0.125;

function scoresOf(part: PartScores['part'], stays: readonly LabelledStay[], risks: readonly number[]): PartScores[] {
  const died = stays.map(({ outcome }) => outcome.died);
  if (died.length === 0) return [];
  return [{ part, stays: died.length, deaths: died.filter(Boolean).length, metrics: scorecard(died, risks) }];
}

/** Trains PAI or EMERGE on the cohort's `experts` part, and scores its `test` part once. */
export async function trainNetwork(
  host: DeliberatingHost,
  cohort: Cohort,
  { seed, scratch, runTrainer, progress, logRead }: TrainingContext & LessonOptions,
): Promise<TrainedNetwork> {
  const { approach, variables } = host.options<BaselineOptions>(BASELINE);
  const { experts: training, test: validation } = splitCohort(
    cohort.experts,
    { test: VALIDATION_SHARE, fusion: 0 },
    seed,
  );
  const rows = [...training, ...validation, ...cohort.test];
  const scales = fitScales(
    training.map(({ stay }) => stay),
    variables,
  );
  if (scales.length === 0) throw new UsageError('The stays hold none of the variables that this baseline reads.');

  const job = new JobFolder(scratch);
  for (const { stay, outcome } of rows) {
    for (const [name, cells] of Object.entries(hourlySteps(stay, scales)))
      job.append(name, [WINDOW_HOURS, scales.length], cells);
    job.append('died', [], Float32Array.of(Number(outcome.died)));
  }
  const encoder = approach === 'emerge' ? await requireEncoder(host, 'reportEncoder', approach) : undefined;
  let learnt: Learnt[] = [];
  if (encoder) {
    const inputs = rows.map(({ stay }) => ({ stay, scales }));
    learnt = await learnFrom(host, inputs, { logRead, onProgress: progress('Summarising stays') });
    const report = progress('Embedding summaries');
    for (const [row, { lesson }] of learnt.entries()) {
      const vector = await embed(host, encoder, (lesson as { summary: string }).summary);
      job.append('text', [vector.length], vector);
      report(row + 1, rows.length);
    }
  }
  const medians = scales.map((scale) => standardScore(scale.median, scale));
  job.finish({ approach, seed, medians, training: training.length, validation: validation.length });
  await runTrainer('baseline', scratch, progress('Training the network'));

  const onnx = await readFile(join(scratch, 'network.onnx'));
  const result = await readFile(join(scratch, 'result.json'), 'utf8');
  const { epoch, risks } = JSON.parse(result) as { epoch: number; risks: number[] };
  const scores = [
    ...scoresOf('validation', validation, risks.slice(0, validation.length)),
    ...scoresOf('test', cohort.test, risks.slice(validation.length)),
  ];
  return { network: { digest: sha256(onnx), scales, encoder: encoder?.id }, onnx, epoch, scores, learnt };
}
