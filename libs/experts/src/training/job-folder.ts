import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Runs the Python trainer on a job's folder, which then holds its results. */
export type RunTrainer = (
  task: 'experts' | 'head' | 'baseline',
  folder: string,
  onProgress: (done: number, total: number) => void,
) => Promise<void>;

/** Announces a phase of training, and returns the function through which it reports. */
export type Progress = (phase: string) => (done: number, total: number) => void;

/** What every part of training needs. */
export interface TrainingContext {
  readonly seed: number;
  /** An empty folder for tensors and fold models. It holds patients' data, so the caller removes it. */
  readonly scratch: string;
  readonly runTrainer: RunTrainer;
  readonly progress: Progress;
}

const JOB_FORMAT_VERSION = 1;

/** The tensors and settings that the trainer reads: raw float32 files, and `job.json` with their shapes. */
export class JobFolder {
  private readonly shapes: Record<string, number[]> = {};

  constructor(readonly path: string) {}

  /** Adds one row of the given shape, made of these pieces, to a tensor. */
  append(name: string, rowShape: readonly number[], ...pieces: Float32Array[]): void {
    (this.shapes[name] ??= [0, ...rowShape])[0]!++;
    const bytes = pieces.map((piece) => new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength));
    appendFileSync(join(this.path, `${name}.f32`), Buffer.concat(bytes));
  }

  finish(settings: Readonly<Record<string, unknown>>): void {
    const job = { formatVersion: JOB_FORMAT_VERSION, shapes: this.shapes, ...settings };
    writeFileSync(join(this.path, 'job.json'), JSON.stringify(job));
  }
}
