import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import { messageOf, UsageError } from '#engine';
import { addConfigOption, print, printJson, table, warn } from '../common';
import { addAtHourOption, addInputOptions, type InputFlags, inputOptions } from '../input-options';
import { printSummary } from '../input-summary';
import { rejection } from '../tally';

interface InspectFlags extends InputFlags {
  readonly summary?: boolean;
  readonly draftMapping?: string;
  readonly variables?: boolean;
  readonly format?: 'jsonl' | 'csv' | 'table';
  readonly config?: string;
}

const EXAMPLES = `
Each format is recognised by its content: JSON, CSV, TSV, xlsx, PhysioNet 2012,
mimic3-benchmarks, FHIR R4, MEDS Parquet and HL7 v2. The output can be read again.

Examples:
  consilium inspect stay.json
  consilium inspect export.csv --summary
  consilium inspect export.csv --draft-mapping site.yaml
  consilium inspect export.csv --mapping site.yaml > cases.jsonl`;

export function register(program: Command): void {
  const command = program
    .command('inspect')
    .description('print each case as it was understood, and store nothing')
    .argument('[path...]', 'files, folders, .gz, .tar.gz or .zip, or - for standard input')
    .option('--summary', 'add up what was understood and what was not')
    .option(
      '--draft-mapping <file>',
      'add up, and write a mapping with a line to finish for each name that was not understood',
    )
    .option('--variables', 'list the variables that Consilium knows, with their units and ranges')
    .addOption(
      new Option('--format <format>', 'default: jsonl for cases, and table otherwise').choices([
        'jsonl',
        'csv',
        'table',
      ]),
    )
    .addHelpText('after', EXAMPLES)
    .action(inspect);
  addAtHourOption(addInputOptions(addConfigOption(command)));
}

async function inspect(paths: string[], flags: InspectFlags): Promise<void> {
  if (flags.variables) return printCatalogue(flags.format);
  if (paths.length === 0) throw new UsageError('name a file or a folder to inspect, or - for standard input');
  const [{ CASE_CSV_HEADER, caseCsvLines, draftMapping, InputSummary, readCases }, { loadSettings }] =
    await Promise.all([import('#ehr'), import('#product')]);
  const draftPath = flags.draftMapping;
  if (draftPath !== undefined && existsSync(draftPath)) {
    throw new UsageError(`${draftPath} exists, and a draft never replaces a file. Give --draft-mapping another name`);
  }
  const summary = flags.summary || draftPath !== undefined || flags.format === 'table' ? new InputSummary() : undefined;
  const options = await inputOptions(flags, loadSettings({ config: flags.config }));
  const isCsv = !summary && flags.format === 'csv';
  let isFirst = true;

  for await (const outcome of readCases(paths, { ...options, onUnread: (code) => summary?.addUnreadCode(code) })) {
    if (isFirst && isCsv) print(CASE_CSV_HEADER);
    isFirst = false;
    if ('rejected' in outcome) process.exitCode = 1;
    if (summary) summary.add(outcome);
    else if ('rejected' in outcome) {
      const { caseId, status, error } = rejection(outcome.rejected);
      if (!isCsv) printJson({ caseId, status, error });
      warn(`rejected: ${error}`);
    } else if (isCsv) {
      // A long table has no place for warnings, so they go to standard error.
      for (const warning of outcome.case.warnings) warn(`warning: case ${outcome.case.caseId}: ${warning}`);
      caseCsvLines(outcome.case).forEach(print);
    } else printJson(outcome.case);
    // Without this, a slow reader of the output would make all of it pile up in memory.
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
  }
  if (!summary) return;
  const report = summary.report();
  if (flags.format === 'jsonl') printJson(report);
  else printSummary(report);
  if (draftPath === undefined) return;
  await writeFile(draftPath, draftMapping(report), { flag: 'wx' }).catch((error: unknown) => {
    throw new UsageError(`Cannot write ${draftPath}: ${messageOf(error)}`);
  });
  warn(`Wrote ${draftPath}. Finish its lines, and pass it with --mapping.`);
}

async function printCatalogue(format: InspectFlags['format']): Promise<void> {
  const { csvLine, VARIABLES } = await import('#ehr');
  if (format === 'jsonl') return VARIABLES.forEach(printJson);
  const rows = [
    ['variable', 'unit', 'possible', 'reference', 'LOINC', 'MIMIC-IV items'],
    ...VARIABLES.map(({ name, unit, possible, reference: { low, high } = {}, loinc, itemIds }) => {
      const reference =
        low === undefined
          ? high === undefined
            ? ''
            : `up to ${high}`
          : high === undefined
            ? `from ${low}`
            : `${low} to ${high}`;
      return [name, unit, possible.join(' to '), reference, loinc.join(' '), itemIds.join(' ')];
    }),
  ];
  print(format === 'csv' ? rows.map(csvLine).join('\n') : table(rows));
}
