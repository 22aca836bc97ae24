import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { availableParallelism, constants, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { InputOptions, Labels } from '#ehr';
import { messageOf, UsageError } from '#engine';
import {
  Bundle,
  type Figures,
  isBundleFile,
  OnnxPool,
  type Progress,
  readFigures,
  type TrainingContext,
} from '#experts';
import type { BundleSummary } from '#experts/pure';
import { openTrainer } from './python';

/** What training experts and fitting heads have in common. */
export interface SessionOptions {
  readonly labels: Labels;
  readonly input: InputOptions;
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
  /** The bundle is made here, and moved to `out` once it is whole. */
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
export function requireFreeFolder({ out, force }: Pick<SessionOptions, 'out' | 'force'>): void {
  if (!existsSync(out)) return;
  if (!statSync(out).isDirectory()) throw new UsageError(`${out} is a file. --out takes a folder.`);
  const files = readdirSync(out);
  const foreign = files.find((file) => !isBundleFile(file));
  if (foreign) throw new UsageError(`${out} holds ${foreign}, which is no part of a bundle. Name a new folder.`);
  if (files.length > 0 && !force) throw new UsageError(`${out} already holds a bundle. --force replaces it.`);
}

async function draftBeside(out: string): Promise<string> {
  const draft = `${out}.part-${process.pid}`;
  try {
    await mkdir(dirname(out), { recursive: true });
    await mkdir(draft);
  } catch (error) {
    throw new UsageError(`cannot write a bundle to ${out}: ${messageOf(error)}`);
  }
  return draft;
}

/** Lends Python, ONNX processes and working folders. The tensors hold patients' data, so they go even on Ctrl-C. */
export async function inSession(
  options: SessionOptions,
  make: (session: Session) => Promise<unknown>,
): Promise<Omit<Trained, 'rejected'>> {
  const { seed, progress, notice, workers = Math.min(MOST_DEFAULT_WORKERS, availableParallelism()) } = options;
  const out = resolve(options.out);
  const draft = await draftBeside(out);
  const scratch = await mkdtemp(join(tmpdir(), 'consilium-train-'));
  const pool = new OnnxPool(workers);
  const cleanUp = (): void => [draft, scratch].forEach((folder) => rmSync(folder, { recursive: true, force: true }));
  const interrupted = (signal: NodeJS.Signals): never => process.exit(128 + constants.signals[signal]);
  process.on('exit', cleanUp).on('SIGINT', interrupted).on('SIGTERM', interrupted);
  try {
    await make({ seed, scratch, draft, pool, progress, runTrainer: await openTrainer(options.python, notice) });
    requireFreeFolder(options);
    await rm(out, { recursive: true, force: true });
    await rename(draft, out);
    return { summary: (await Bundle.open(out, pool)).summary, figures: await readFigures(out) };
  } finally {
    pool.close();
    cleanUp();
    process.off('exit', cleanUp).off('SIGINT', interrupted).off('SIGTERM', interrupted);
  }
}
