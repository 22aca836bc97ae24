import { join } from 'node:path';
import { Benchmark, type FinishedCase } from '#diagnosis/host/benchmark/benchmark';
import { isScored } from '#diagnosis/host/benchmark/case-result';
import type { Run } from '#diagnosis/host/benchmark/results-file';
import { breakdownRows, CASE_COLUMNS, caseCells, runLine } from '#diagnosis/host/benchmark/tables';
import { readCaseFile } from '#diagnosis/host/input/read-cases';
import { selectCases } from '#diagnosis/host/input/selection';
import { diagnosisReport } from '#diagnosis/host/report';
import { csvLine } from '#ehr';
import { UsageError } from '#engine';
import type { DeliberatingHost } from '#platform';
import { print, printJson, progressBar, reportText, table, warn, withPlatform, withProgress } from '../common';
import { printComparison } from './compare';
import { chosenVariants, type DiagnoseFlags } from './flags';

/** Above this, the table of cases is left to the results file. */
const CASES_IN_TABLE = 200;

/** With several variants the output is a folder, with a file named after each. */
function outputsFor(names: readonly string[], output: string | undefined): (string | undefined)[] {
  if (output === undefined || (names.length === 1 && !/[\\/]$/.test(output))) return names.map(() => output);
  const files = names.map((name) => join(output, `${name.replace(/[^\w-]+/g, '_')}.json`));
  if (new Set(files.map((file) => file.toLowerCase())).size < files.length) {
    throw new UsageError('Two of the variants have the same name, and would write the same file. Rename one.');
  }
  return files;
}

async function prepare(host: DeliberatingHost, flags: DiagnoseFlags): Promise<Benchmark[]> {
  const { input: inputFile = '-', datasets, caseIds, resume, maxCases } = flags;
  const variants = await chosenVariants(flags, host);
  const entries = await readCaseFile(inputFile);
  const outputs = outputsFor(
    variants.map(({ variant }) => variant.name),
    flags.output,
  );

  const benchmarks: Benchmark[] = [];
  for (const [index, { variant, options }] of variants.entries()) {
    const selected = selectCases(entries, {
      datasets,
      caseIds,
      caseRange: flags.caseRange ?? variant.caseRange ?? variant.numCases,
    });
    benchmarks.push(
      await Benchmark.prepare(host, {
        options,
        inputFile,
        entries,
        selected,
        output: outputs[index],
        resume,
        maxCases,
      }),
    );
  }
  const offTopic = benchmarks[0]?.pending.filter((entry) => entry.offTopic).length;
  if (offTopic)
    warn(
      `In ${offTopic} of these cases the exam question seems to ask for a treatment, test or finding. Their answers may not be diagnoses.`,
    );
  return benchmarks;
}

function printCase({ result, view }: FinishedCase, { format, verbose }: DiagnoseFlags, alone: boolean): void {
  if (!isScored(result)) {
    warn(`${result.case_id}: ${result.error_log?.at(-1) ?? result.result}`);
    process.exitCode = 1;
  }
  if (verbose && view) (format === 'table' ? print : warn)(`${reportText(diagnosisReport(view))}\n`);
  if (alone && format === 'jsonl') printJson(result);
  if (alone && format === 'csv') print(csvLine(caseCells(result)));
}

async function runOne(benchmark: Benchmark, flags: DiagnoseFlags, alone: boolean): Promise<Run> {
  const { workflow, results: earlier } = benchmark.snapshot();
  if (flags.resume)
    warn(`${workflow}: ${earlier.filter(isScored).length} cases kept, ${benchmark.pending.length} to do.`);
  if (benchmark.mixesVersions) warn(`${workflow}: the kept cases are an earlier release's, whose prompts differ.`);
  for await (const finished of withProgress(benchmark.run(), progressBar(workflow, benchmark.pending.length)))
    printCase(finished, flags, alone);
  return benchmark.snapshot();
}

function printRun(run: Run, flags: DiagnoseFlags): void {
  if (flags.format !== 'table') return warn(runLine(run));
  if (!flags.output || run.results.length <= CASES_IN_TABLE) {
    const rows = [CASE_COLUMNS.map((name) => name.replaceAll('_', ' ').toUpperCase()), ...run.results.map(caseCells)];
    // Errors have gone to standard error in full.
    print(`${table(rows.map((row) => row.slice(0, -1)))}\n`);
  }
  print(`${table(breakdownRows(run))}\n\n${runLine(run)}`);
}

export function runBatch(flags: DiagnoseFlags): Promise<void> {
  return withPlatform(flags, { workflow: 'diagnosis', stages: true }, async (platform) => {
    const benchmarks = await prepare(platform, flags);
    const alone = benchmarks.length === 1;
    if (alone && flags.format === 'csv') print(csvLine(CASE_COLUMNS));
    const runs: Run[] = [];
    for (const benchmark of benchmarks) runs.push(await runOne(benchmark, flags, alone));
    if (alone) runs.forEach((run) => printRun(run, flags));
    else printComparison(runs, flags.format);
  });
}
