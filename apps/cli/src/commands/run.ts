import type { Command } from 'commander';
import type { ReadOutcome } from '#ehr';
import { InputError, mapConcurrently, UsageError } from '#engine';
import type { DeliberatingHost, Result, SettingsFlags } from '#platform';
import {
  actor,
  addFormatOption,
  addSettingsOptions,
  counted,
  progressBar,
  warn,
  withPlatform,
  type Format,
} from '../common';
import { addAtHourOption, addInputOptions, inputOptions, type InputFlags } from '../input-options';
import { stayWorkflow } from '../preset-workflow';
import { resultPrinter } from '../result-printer';

interface RunFlags extends SettingsFlags, InputFlags {
  readonly format: Format;
}

/** Up to this many cases are shown as whole reports. */
const MAX_REPORTS = 5;
const MAX_WARNINGS_SHOWN = 30;
/** Enough open cases to keep every model slot and the experts busy, and few enough that results come steadily. */
const MIN_OPEN = 32;
const OPEN_PER_SLOT = 3;

const EXAMPLES = `
A few cases are shown as reports, and more as a line each. Running the same case again
prints the recorded result, and finishes or retries what is unfinished.

Examples:
  consilium run stay.json
  consilium run set-a.tar.gz --format jsonl > results.jsonl
  consilium run export.csv --mapping site.yaml --set max_round=2`;

export function register(program: Command): void {
  const command = program
    .command('run')
    .description('deliberate ICU stays, and give each a risk of death and a report')
    .argument('<path...>', 'files, folders, .gz, .tar.gz or .zip, or - for standard input')
    .addHelpText('after', EXAMPLES)
    .action(run);
  addFormatOption(command, ['table', 'jsonl', 'csv', 'fhir']);
  addSettingsOptions(command);
  addAtHourOption(addInputOptions(command));
}

async function run(paths: string[], flags: RunFlags): Promise<void> {
  const workflow = await stayWorkflow(flags);
  await withPlatform(flags, { workflow, stages: true }, async (platform) => {
    const { readCases } = await import('#ehr');
    const source = readCases(paths, await inputOptions(flags, platform.settings))[Symbol.asyncIterator]();
    const firstFew = await take(source, flags.format === 'table' ? MAX_REPORTS + 1 : 1);
    if (firstFew.length === 0) throw new UsageError(`no case was found in ${paths.join(', ')}`);

    const reports = flags.format === 'table' && firstFew.length <= MAX_REPORTS;
    const printer = await resultPrinter(platform, { format: flags.format, reports });
    const progress = progressBar('Deliberating');
    const tally = new RunTally(!reports);
    async function* outcomes(): AsyncGenerator<ReadOutcome> {
      let count = firstFew.length;
      yield* firstFew;
      for await (const outcome of { [Symbol.asyncIterator]: () => source }) {
        count++;
        yield outcome;
      }
      progress.setTotal(count);
    }

    const { maxOpen, llm } = platform.settings;
    const open = Math.min(maxOpen, Math.max(MIN_OPEN, OPEN_PER_SLOT * llm.concurrency));
    try {
      for await (const result of mapConcurrently(outcomes(), open, (outcome) =>
        deliberate(platform, workflow, outcome),
      )) {
        await printer.print(result);
        tally.add(result);
        progress.tick();
      }
    } finally {
      progress.stop();
    }
    tally.finish();
  });
}

async function deliberate(platform: DeliberatingHost, workflow: string, outcome: ReadOutcome): Promise<Result> {
  if ('rejected' in outcome) {
    const { caseId, place, cause } = outcome.rejected;
    return { caseId: caseId ?? place, status: 'rejected', error: `${place}: ${cause}`, warnings: [] };
  }
  try {
    if (outcome.endings)
      await (await import('#outcome/host/record')).recordEndings(platform, outcome.case, outcome.endings);
    return await platform.deliberations.deliberate(workflow, outcome.case, { by: actor() });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { caseId: outcome.case.caseId, status: 'rejected', error: error.message, warnings: outcome.case.warnings };
  }
}

async function take<Item>(source: AsyncIterator<Item>, count: number): Promise<Item[]> {
  const items: Item[] = [];
  while (items.length < count) {
    const next = await source.next();
    if (next.done) break;
    items.push(next.value);
  }
  return items;
}

/** What standard error says of a run: each case that went wrong, the first warnings, and a closing count. */
class RunTally {
  private readonly byStatus = new Map<string, number>();
  private readonly shown = new Set<string>();
  private readonly startedAt = Date.now();
  private warnings = 0;

  /** A report holds its own warnings. */
  constructor(private readonly showsWarnings: boolean) {}

  add({ caseId, status, error, warnings = [] }: Result): void {
    this.byStatus.set(status, (this.byStatus.get(status) ?? 0) + 1);
    if (status !== 'completed') warn(`${status}: ${error?.startsWith(caseId) ? '' : `case ${caseId}: `}${error}`);
    for (const warning of this.showsWarnings ? (warnings as string[]) : []) {
      this.warnings++;
      if (this.shown.has(warning) || this.shown.size >= MAX_WARNINGS_SHOWN) continue;
      this.shown.add(warning);
      warn(`warning: case ${caseId}: ${warning}`);
    }
  }

  finish(): void {
    const unshown = this.warnings - this.shown.size;
    if (unshown > 0) warn(`${counted(unshown, 'more warning')}: each is in its case's result and report.`);
    const counts = [...this.byStatus].map(([status, count]) => `${count.toLocaleString('en')} ${status}`);
    warn(`${counts.join(', ')} in ${((Date.now() - this.startedAt) / 1000).toFixed(1)} s.`);
    if (this.byStatus.has('failed'))
      warn("Mend the cause, then run 'consilium retry --all', or the same command again.");
    if ([...this.byStatus.keys()].some((status) => status !== 'completed')) process.exitCode = 1;
  }
}
