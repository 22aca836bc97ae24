import { access, constants, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { canonicalJson, messageOf, UsageError } from '#engine';
import { writeAtomically } from '#knowledge';
import { readText } from '../input/files';
import type { CaseEntry } from '../input/read-cases';
import { caseDigest, caseResultSchema, isScored, type CaseResult } from './case-result';
import { accuracyBy, confidenceBand, summaryOf } from './statistics';

const FORMAT_VERSION = 1;
/** A large file is rewritten less often than after each case, so that writing takes at most this share of the time. */
const WRITING_SHARE = 0.05;
const SLOW_WRITE_MS = 50;

const runSchema = z.object({
  format_version: z.literal(FORMAT_VERSION).optional(),
  workflow: z.string(),
  input_file: z.string().default(''),
  panel: z.string().optional(),
  graph: z.string().nullish(),
  /** The digests of the plan, prompts, models and graph. */
  pins: z.record(z.string(), z.string()).optional(),
  results: z.array(caseResultSchema),
});

/** One variant's results on one input. */
export type Run = z.infer<typeof runSchema>;

export async function readRun(path: string): Promise<Run> {
  const text = await readText(path);
  try {
    return runSchema.parse(JSON.parse(text));
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const cause = issue ? `${issue.path.join('.')}: ${issue.message}` : 'it is not valid JSON';
    throw new UsageError(`${path} is not a results file of "consilium diagnose" (${cause}).`);
  }
}

function mismatch(earlier: Run, now: Run, entries: readonly CaseEntry[]): string | undefined {
  if (earlier.workflow !== now.workflow) return `it is a run of ${earlier.workflow}, not of ${now.workflow}`;
  const changed = Object.keys({ ...earlier.pins, ...now.pins }).filter(
    (name) => earlier.pins?.[name] !== now.pins?.[name],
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

/** The earlier results, provided that they are of this very variant and input. */
export async function resultsToResume(path: string, now: Run, entries: readonly CaseEntry[]): Promise<CaseResult[]> {
  const earlier = await readRun(path);
  const cause = mismatch(earlier, now, entries);
  if (cause)
    throw new UsageError(
      `Cannot resume ${path}: ${cause}. Choose another output, or leave out --resume to replace it.`,
    );
  return earlier.results;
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

function publishedForm({ results, ...run }: Run, total: number, finished: boolean): object {
  return {
    format_version: FORMAT_VERSION,
    timestamp: new Date().toISOString(),
    ...run,
    progress: { completed: results.length, total },
    summary: summaryOf(results, finished),
    dataset_accuracies: accuracyBy(results, (result) => result.dataset_name),
    specialty_accuracies: accuracyBy(results, (result) => result.category),
    confidence_accuracies: accuracyBy(results, confidenceBand),
    results,
  };
}

/** Rewrites the output as cases finish. The log holds every result, so one that a crash keeps out of the file costs nothing. */
export class ResultsFile {
  private notBefore = 0;
  private writing: Promise<void> = Promise.resolve();

  constructor(private readonly path: string) {}

  save(current: () => Run, total: number, finished = false): Promise<void> {
    this.writing = this.writing.then(async () => {
      const start = performance.now();
      if (!finished && start < this.notBefore) return;
      const text = `${JSON.stringify(publishedForm(current(), total, finished), null, 2)}\n`;
      const spent = performance.now() - start;
      this.notBefore = spent > SLOW_WRITE_MS && text.length > 2 ** 20 ? start + spent / WRITING_SHARE : 0;
      await writeAtomically(this.path, text).catch((error: unknown) => {
        throw new UsageError(`Cannot write ${this.path}: ${messageOf(error)}`);
      });
    });
    return this.writing;
  }
}
