import { access, constants, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { canonicalJson, messageOf, UsageError } from '#engine';
import { writeAtomically } from '#knowledge';
import { readBytes } from '../input/files';
import type { CaseEntry } from '../input/read-cases';
import { caseDigest, caseResultSchema, isScored, type FullCaseResult } from './case-result';
import { encodeResult, joinResults, splitResults } from './results-layout';
import { accuracyBy, confidenceBand, summaryOf } from './statistics';

const FORMAT_VERSION = 1;
/** A large file is rewritten less often than after each case, so that writing takes at most this share of the time. */
const WRITING_SHARE = 0.05;
const LARGE_FILE_BYTES = 10 * 2 ** 20;

const runSchema = z.object({
  format_version: z.literal(FORMAT_VERSION).optional(),
  workflow: z.string(),
  input_file: z.string().default(''),
  panel: z.string().optional(),
  graph: z.string().nullish(),
  /** The version of the rules that wrote it. Version 1 did not say. */
  rules_version: z.int().default(1),
  /** The digests of the plan, prompts, models and graph. */
  pins: z.record(z.string(), z.string()).optional(),
  results: z.array(caseResultSchema),
});

/** One variant's results on one input. */
export type Run = z.infer<typeof runSchema>;

/** The run, and each of its results as it is written. */
async function load(path: string): Promise<{ run: Run; texts: readonly Buffer[] }> {
  const bytes = await readBytes(path);
  try {
    const { head, results: texts } = splitResults(bytes);
    const run = runSchema.parse(head);
    return {
      run: { ...run, results: texts.map((text) => caseResultSchema.parse(JSON.parse(text.toString()))) },
      texts,
    };
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const cause = issue ? `${issue.path.join('.')}: ${issue.message}` : 'it is not valid JSON';
    throw new UsageError(`${path} is not a results file of "consilium diagnose" (${cause}).`);
  }
}

export async function readRun(path: string): Promise<Run> {
  return (await load(path)).run;
}

function mismatch(earlier: Run, now: Run, entries: readonly CaseEntry[]): string | undefined {
  if (earlier.workflow !== now.workflow) return `it is a run of ${earlier.workflow}, not of ${now.workflow}`;
  // Each version of the rules comes with its own prompts, and an upgrade must not cost a run its finished cases.
  const isComparable = (name: string): boolean => name !== 'prompts' || earlier.rules_version === now.rules_version;
  const changed = Object.keys({ ...earlier.pins, ...now.pins }).filter(
    (name) => isComparable(name) && earlier.pins?.[name] !== now.pins?.[name],
  );
  if (earlier.pins && changed.length > 0) return `it was made with another set-up (changed: ${changed.join(', ')})`;

  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const labels = (truth: unknown): string => canonicalJson([truth].flat());
  for (const { case_id, case_digest, ground_truth } of earlier.results.filter(isScored)) {
    const entry = byId.get(case_id);
    if (!entry) return `its case ${case_id} is not in ${now.input_file}`;
    const same =
      'case' in entry &&
      (case_digest ? case_digest === caseDigest(entry.case) : labels(ground_truth) === labels(entry.case.truth));
    if (!same) return `its case ${case_id} is different in ${now.input_file}`;
  }
  return undefined;
}

/** The earlier run, provided that it is of this very variant and input. */
export async function runToResume(path: string, now: Run, entries: readonly CaseEntry[]): Promise<Run> {
  const earlier = await readRun(path);
  const cause = mismatch(earlier, now, entries);
  if (cause)
    throw new UsageError(
      `Cannot resume ${path}: ${cause}. Choose another output, or leave out --resume to replace it.`,
    );
  return earlier;
}

export async function checkWritable(path: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await access(dirname(path), constants.W_OK);
  } catch (error) {
    throw new UsageError(`Cannot write ${path}: ${messageOf(error)}`);
  }
  // The file is replaced by a rename, which must not befall a device such as /dev/null.
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw new UsageError(`Cannot write ${path}: it is not a plain file.`);
}

function headOf({ results, ...run }: Run, total: number, finished: boolean): object {
  return {
    format_version: FORMAT_VERSION,
    timestamp: new Date().toISOString(),
    ...run,
    progress: { completed: results.length, total },
    summary: summaryOf(results, finished),
    dataset_accuracies: accuracyBy(results, (result) => result.dataset_name),
    specialty_accuracies: accuracyBy(results, (result) => result.category),
    confidence_accuracies: accuracyBy(results, confidenceBand),
  };
}

/** Rewrites the output as cases finish. The log holds every result, so a crash between two writes costs nothing. */
export class ResultsFile {
  private readonly texts = new Map<string, Buffer>();
  private notBefore = 0;
  private writing: Promise<void> = Promise.resolve();

  constructor(private readonly path: string) {}

  /** Takes over the results that the file already holds. */
  async keepEarlier(): Promise<void> {
    const { run, texts } = await load(this.path);
    texts.forEach((text, index) => this.texts.set(run.results[index]?.case_id ?? '', text));
  }

  add(result: FullCaseResult): void {
    this.texts.set(result.case_id, encodeResult(result));
  }

  save(current: () => Run, total: number, finished = false): Promise<void> {
    this.writing = this.writing.then(async () => {
      if (finished || performance.now() >= this.notBefore) await this.write(current(), total, finished);
    });
    return this.writing;
  }

  private async write(run: Run, total: number, finished: boolean): Promise<void> {
    const start = performance.now();
    const texts = run.results.flatMap(({ case_id }) => this.texts.get(case_id) ?? []);
    try {
      await writeAtomically(this.path, Readable.from(joinResults(headOf(run, total, finished), texts)));
    } catch (error) {
      throw new UsageError(`Cannot write ${this.path}: ${messageOf(error)}`);
    }
    const isLarge = texts.reduce((sum, text) => sum + text.length, 0) > LARGE_FILE_BYTES;
    this.notBefore = isLarge ? start + (performance.now() - start) / WRITING_SHARE : 0;
  }
}
