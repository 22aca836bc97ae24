import { existsSync } from 'node:fs';
import { ErasedError, InputError, mapConcurrently, pinsOf } from '#engine';
import { retryThroughOutage, type DeliberatingHost } from '#platform';
import { diagnosisWorkflow, graphName, panelOf, type DiagnosisOptions } from '../../rules';
import { atRest, takeUp, type DiagnosisView } from '../continue-case';
import type { CaseEntry } from '../input/read-cases';
import { pinDiagnosis } from '../pins';
import {
  caseResultOf,
  caseResultSchema,
  errorResult,
  isScored,
  type CaseResult,
  type FullCaseResult,
} from './case-result';
import { checkWritable, ResultsFile, runToResume, type Run } from './results-file';

export interface BenchmarkRequest {
  readonly options: DiagnosisOptions;
  readonly inputFile: string;
  /** All of the input, and the part of it that is wanted. */
  readonly entries: readonly CaseEntry[];
  readonly selected: readonly CaseEntry[];
  readonly output?: string;
  readonly resume?: boolean;
  /** Counted after a resume has taken out what is done. */
  readonly maxCases?: number;
}

export interface FinishedCase {
  readonly result: FullCaseResult;
  /** Absent for a case that could not be read. */
  readonly view?: DiagnosisView;
}

/** One variant over the cases of one file. */
export class Benchmark {
  /** The cases that this run will deliberate. */
  readonly pending: readonly CaseEntry[];
  /** It keeps cases that another version of the rules, with other prompts, deliberated. */
  readonly mixesVersions: boolean;
  private readonly results: Map<string, CaseResult>;

  private constructor(
    private readonly host: DeliberatingHost,
    private readonly request: BenchmarkRequest,
    private readonly heading: Run,
    { results: earlier, rules_version }: Run,
  ) {
    this.mixesVersions = rules_version !== heading.rules_version && earlier.some(isScored);
    this.results = new Map(earlier.map((result) => [result.case_id, result]));
    const done = new Set(earlier.filter(isScored).map(({ case_id }) => case_id));
    this.pending = request.selected.filter(({ id }) => !done.has(id)).slice(0, request.maxCases);
  }

  /** Finds every fault of the set-up before a model is called. */
  static async prepare(host: DeliberatingHost, request: BenchmarkRequest): Promise<Benchmark> {
    const { options, inputFile, entries, output, resume } = request;
    const { settings: _settings, ...pinned } = await pinDiagnosis(options, host);
    const heading: Run = {
      workflow: pinned.plan.name,
      input_file: inputFile,
      panel: panelOf(pinned),
      graph: pinned.graph ? graphName(pinned.graph) : null,
      rules_version: diagnosisWorkflow.version,
      pins: pinsOf(pinned),
      results: [],
    };
    if (output !== undefined) await checkWritable(output);
    const earlier = resume && output && existsSync(output) ? await runToResume(output, heading, entries) : heading;
    return new Benchmark(host, request, heading, earlier);
  }

  /** The results so far, those of a resumed file included, in the order of the input. */
  snapshot(): Run {
    return { ...this.heading, results: this.request.entries.flatMap(({ id }) => this.results.get(id) ?? []) };
  }

  /** Yields in the order of the input. The output is written as each case ends, in whatever order. */
  async *run(): AsyncGenerator<FinishedCase> {
    const { output, selected } = this.request;
    const file = output === undefined ? undefined : new ResultsFile(output);
    if (this.results.size > 0) await file?.keepEarlier();
    const total = new Set([...selected.map(({ id }) => id), ...this.snapshot().results.map(({ case_id }) => case_id)])
      .size;

    yield* mapConcurrently(this.pending, this.host.settings.llm.concurrency, async (entry) => {
      const finished = await this.diagnose(entry);
      this.results.set(entry.id, caseResultSchema.parse(finished.result));
      file?.add(finished.result);
      await file?.save(() => this.snapshot(), total);
      return finished;
    });
    await file?.save(() => this.snapshot(), total, true);
  }

  private async diagnose(entry: CaseEntry): Promise<FinishedCase> {
    const { host, request } = this;
    if ('fault' in entry) return { result: errorResult(entry, entry.fault) };
    try {
      const submit = () => host.deliberations.submit('diagnosis', entry.case, { options: request.options });
      const { id, created } = await retryThroughOutage(host, submit);
      if (!created) await takeUp(host, id);
      const view = await atRest(host, id);
      return { result: caseResultOf(view, entry.dataset), view };
    } catch (error) {
      if (error instanceof InputError || error instanceof ErasedError)
        return { result: errorResult(entry, error.message) };
      throw error;
    }
  }
}
