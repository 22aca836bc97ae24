import { accessSync, constants as fileModes, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { availableParallelism, constants, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { InputOptions, Labels } from '#ehr';
import { messageOf, UsageError } from '#engine';
import {
  Bundle,
  copyBundle,
  type Figures,
  isBundleFile,
  OnnxPool,
  type Progress,
  readFigures,
  type TrainingContext,
} from '#experts';
import type { BundleSummary } from '#experts/pure';
import type { TrainingCohort } from '../recorded/cohort';
import { openTrainer } from './python';

/** What training experts and fitting heads have in common. */
export interface SessionOptions {
  readonly labels: Labels;
  /** In place of files. `labels` are then its own. */
  readonly recorded?: TrainingCohort;
  readonly input: InputOptions;
  /** Keeps a research set's short stays and children too. */
  readonly allStays?: boolean;
  readonly out: string;
  /** Replaces a bundle that is already in `out`. */
  readonly force?: boolean;
  readonly seed: number;
  readonly python?: string;
  readonly workers?: number;
  readonly progress: Progress;
  readonly notice: (text: string) => void;
}

export interface Session extends TrainingContext {
  /** The bundle is made here, and copied to `out` once it is whole. */
  readonly draft: string;
  readonly pool: OnnxPool;
}

export interface Trained {
  readonly summary: BundleSummary;
  readonly figures: Figures;
  /** Cases that could not be read. */
  readonly rejected: number;
}

/** Each worker holds its own PyTorch, of about 0.6 GB. */
const MOST_DEFAULT_WORKERS = 16;

/** Checked before any work, so that an hour of training is not lost to a wrong `--out`. */
export function requireWritable(out: string): void {
  let nearest = resolve(out);
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  try {
    if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is a file`);
    accessSync(nearest, fileModes.W_OK);
  } catch (error) {
    throw new UsageError(`cannot write a bundle to ${out}: ${messageOf(error)}`);
  }
}

export function requireFreeFolder({ out, force }: Pick<SessionOptions, 'out' | 'force'>): void {
  requireWritable(out);
  const files = existsSync(out) ? readdirSync(out).filter((file) => !file.startsWith('.')) : [];
  const foreign = files.find((file) => !isBundleFile(file));
  if (foreign) throw new UsageError(`${out} holds ${foreign}, which is no part of a bundle. Name a new folder.`);
  if (files.length > 0 && !force) throw new UsageError(`${out} already holds a bundle. --force replaces it.`);
}

/** Lends a working folder. The tensors in it hold patients' data, so they go even on Ctrl-C. */
export async function withScratch<Value>(use: (scratch: string) => Promise<Value>): Promise<Value> {
  const scratch = await mkdtemp(join(tmpdir(), 'consilium-train-'));
  const cleanUp = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  const interrupted = (signal: NodeJS.Signals): never => process.exit(128 + constants.signals[signal]);
  process.on('exit', cleanUp).on('SIGINT', interrupted).on('SIGTERM', interrupted);
  try {
    return await use(scratch);
  } finally {
    cleanUp();
    process.off('exit', cleanUp).off('SIGINT', interrupted).off('SIGTERM', interrupted);
  }
}

/** Lends Python, ONNX processes and working folders. */
export function inSession(
  options: SessionOptions,
  make: (session: Session) => Promise<unknown>,
): Promise<Omit<Trained, 'rejected'>> {
  const { out, seed, progress, notice, workers = Math.min(MOST_DEFAULT_WORKERS, availableParallelism()) } = options;
  return withScratch(async (scratch) => {
    const draft = await mkdtemp(join(scratch, 'bundle-'));
    const pool = new OnnxPool(workers);
    try {
      await make({ seed, scratch, draft, pool, progress, runTrainer: await openTrainer(options.python, notice) });
      await copyBundle(draft, out);
      return { summary: (await Bundle.open(out, pool)).summary, figures: await readFigures(out) };
    } finally {
      pool.close();
    }
  });
}
