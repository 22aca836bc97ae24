import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bundle, OnnxPool } from '#experts';
import { projectRoot } from '#test/project-root';
import { stays as benchStays } from '#test/stack-cases';
import { ownersOf } from '../../libs/experts/src/attribution/owners';
import { chartOf } from '../../libs/experts/src/features/chart';
import type { EncodedStay } from '../../libs/experts/src/features/encoder';
import { inputOf, modelFile } from '../../libs/experts/src/inference/expert-models';
import { type Figure, repeated, type Row } from './figures';

interface Measured {
  readonly samples: number;
  readonly seconds: number;
  readonly error: number;
}

interface PeerReport {
  /** Of the product's estimates. */
  readonly error: number;
  readonly runs: readonly { equal: Measured; default: Measured }[];
}

/** Of this process and of its children, which run the models. Linux counts each thread's nanoseconds in /proc. */
function cpuSeconds(): number {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').split(' ').filter(Boolean);
  const threads = [process.pid, ...children].flatMap((pid) =>
    readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}/schedstat`),
  );
  return threads.reduce((sum, file) => sum + parseInt(readFileSync(file, 'utf8')) / 1e9, 0);
}

/** BENCH_PYTHON names an interpreter that has shap and onnxruntime. Otherwise uv provides one. */
function peerCommand(): string[] | undefined {
  if (process.env.BENCH_PYTHON) return [process.env.BENCH_PYTHON];
  if (spawnSync('uv', ['--version']).status !== 0) return undefined;
  return ['uv', 'run', '--quiet', '--no-project', '--with=shap==0.51.0', '--with=onnxruntime==1.30.0', 'python'];
}

/** Shapley values of the experts' weighted mean log-odds, by the product and by Python's shap. Linux only. */
export const attributions: Row = async ({ repeats, quick }) => {
  const pool = new OnnxPool(1);
  try {
    const { assessor, manifest, folder } = await Bundle.open(join(projectRoot, 'assets/bundle'), pool);
    const { models } = assessor;
    const { members } = manifest.blend;
    const { cases: stays } = await benchStays(quick ? 3 : 12);
    const encoded = stays.map((stay) => models.encoder.encode(chartOf(stay)));
    const shapleyOf = async (stay: EncodedStay): Promise<number[]> => {
      const each = await Promise.all(members.map(({ name }) => models.explain(name, stay)));
      return stay.read.map((_, player) =>
        members.reduce((sum, { weight }, at) => sum + weight * each[at]!.shapley[player]!, 0),
      );
    };
    const estimates = await Promise.all(encoded.map(shapleyOf));

    const assessAll = async (): Promise<number> => {
      const before = cpuSeconds();
      for (const attachment of stays) await assessor.assess({ attachment });
      return (cpuSeconds() - before) / stays.length;
    };
    await repeated(quick ? 1 : 5, assessAll);
    const seconds = await repeated(repeats, assessAll);
    const own: Figure[] = [
      {
        what: 'CPU a stay: features, five experts and attributions',
        values: seconds.map((it) => 1000 * it),
        unit: 'ms',
      },
    ];
    const [program, ...args] = peerCommand() ?? [];
    if (!program) {
      console.warn('  shap was not run: it needs uv, or BENCH_PYTHON');
      return own;
    }

    const { groups, layout } = models.encoder;
    const job = {
      repeats,
      referenceSamples: quick ? 16_384 : 32_768,
      experts: members.map(({ name, weight }) => ({
        file: join(folder, modelFile(name)),
        input: inputOf(name),
        weight,
      })),
      stays: encoded.map(({ sequence, summary, read }, at) => ({
        estimate: estimates[at],
        owners: ownersOf(groups, read),
        tensors: {
          sequence: { values: [...sequence], shape: [1, layout.steps, -1] },
          summary: { values: [...summary], shape: [1, -1] },
        },
      })),
    };
    const options = { input: JSON.stringify(job), encoding: 'utf8' } as const;
    const printed = execFileSync(program, [...args, join(projectRoot, 'test/bench/attributions.py')], options);
    const { error, runs } = JSON.parse(printed) as PeerReport;
    const ratios = (pick: 'equal' | 'default'): number[] => runs.map((run, at) => run[pick].seconds / seconds[at]!);
    return [
      ...own,
      { what: `error against shap with ${job.referenceSamples} coalitions`, values: [error], unit: 'log-odds (RMS)' },
      { what: 'coalitions that shap needs for that error', values: runs.map(({ equal }) => equal.samples), unit: '' },
      { what: "shap's CPU over ours, at equal error", values: ratios('equal'), unit: 'times', target: '10' },
      { what: "shap's CPU over ours, at its default sample", values: ratios('default'), unit: 'times' },
      {
        what: "shap's error at its default sample",
        values: runs.map((run) => run.default.error),
        unit: 'log-odds (RMS)',
      },
    ];
  } finally {
    pool.close();
  }
};
