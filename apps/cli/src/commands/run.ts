import type { Command } from 'commander';
import type { ReadOutcome } from '#ehr';
import { mapConcurrently, UsageError } from '#engine';
import type { DeliberatingHost, Result, SettingsFlags } from '#platform';
import {
  actor,
  addFormatOption,
  addSettingsOptions,
  counted,
  progressBar,
  warn,
  withPlatform,
  withProgress,
  type Format,
} from '../common';
import { addAtHourOption, addInputOptions, inputOptions, type InputFlags } from '../input-options';
import { stayWorkflow } from '../preset-workflow';
import { resultPrinter } from '../result-printer';
import { refusal, rejection, Tally } from '../tally';

interface RunFlags extends SettingsFlags, InputFlags {
  readonly format: Format;
}

/** Up to this many cases are shown as whole reports. */
const MAX_REPORTS = 5;
const MAX_WARNINGS_SHOWN = 30;
/** Enough open cases to keep every model slot and the experts busy, and few enough that results come steadily. */
const MIN_OPEN = 128;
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
    const tally = new Tally(printer.print);
    const warnings = new FirstWarnings();
    const startedAt = Date.now();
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
    const results = mapConcurrently(outcomes(), open, (outcome) => deliberate(platform, workflow, outcome));
    for await (const result of withProgress(results, progress)) {
      await tally.add(result);
      // A report holds its own warnings.
      if (!reports) warnings.add(result);
    }
    warnings.countTheRest();
    warn(`${tally.summary()} in ${((Date.now() - startedAt) / 1000).toFixed(1)} s.`);
    if (tally.has('failed')) warn("Mend the cause, then run 'consilium retry --all', or the same command again.");
  });
}

async function deliberate(host: DeliberatingHost, workflow: string, outcome: ReadOutcome): Promise<Result> {
  if ('rejected' in outcome) return rejection(outcome.rejected);
  try {
    if (outcome.endings)
      await (await import('#outcome/host/record')).recordEndings(host, outcome.case, outcome.endings);
    return await host.deliberations.deliberate(workflow, outcome.case, { by: actor() });
  } catch (error) {
    return { ...refusal(outcome.case.caseId, error), warnings: outcome.case.warnings };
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

/** Shows a run's first warnings, each once. */
class FirstWarnings {
  private readonly shown = new Set<string>();
  private unshown = 0;

  add({ caseId, warnings = [] }: Result): void {
    for (const warning of warnings as string[]) {
      if (this.shown.has(warning) || this.shown.size >= MAX_WARNINGS_SHOWN) {
        this.unshown++;
        continue;
      }
      this.shown.add(warning);
      warn(`warning: case ${caseId}: ${warning}`);
    }
  }

  countTheRest(): void {
    if (this.unshown > 0) warn(`${counted(this.unshown, 'more warning')}: each is in its case's result and report.`);
  }
}
