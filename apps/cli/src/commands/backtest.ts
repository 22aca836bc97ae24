import { join } from 'node:path';
import type { Command } from 'commander';
import { digestOf, UsageError } from '#engine';
import type { ForkRequest, Platform, SettingsFlags } from '#platform';
import {
  actor,
  addFormatOption,
  addSettingsOptions,
  print,
  printJson,
  progressBar,
  warn,
  withPlatform,
  type Format,
} from '../common';
import { processFlags } from '../fork-options';
import { addSelectionOptions, selectionOf, type RecordedFlags } from '../recorded-options';
import { printSections } from '../section-printer';

interface BacktestFlags extends SettingsFlags, RecordedFlags {
  readonly prompts?: string;
  readonly current?: boolean;
  readonly allResults?: boolean;
  readonly dryRun?: boolean;
  readonly out?: string;
  readonly format: Format;
}

const BOOTSTRAP = { resamples: 1000, seed: 42 };

const EXAMPLES = `
Each result is forked, so nothing that is served changes, and each unchanged request reuses its
recorded answer. Stop it at any time: the same command goes on from there.

Examples:
  consilium backtest --bundle recalibrated/ --since 2026-03-01
  consilium backtest --set model=qwen3-32b --dry-run
  consilium backtest --set convene=uncertain --all-results
  consilium backtest --prompts my-prompts/`;

export function register(program: Command): void {
  const command = program
    .command('backtest')
    .description('deliberate the recorded cases again under another bundle, prompt, model or setting, and compare')
    .option('--prompts <dir>', 'files that take the place of those of the same name in prompts/mortality')
    .option('--current', "use today's rules, prompts, models, bundle and corpus")
    .option('--all-results', 'every result of a stay, and not only the one at hour 48 or before')
    .option('--dry-run', 'only say how many model calls it would take')
    .option('--out <dir>', 'where backtest.json and backtest.html go (default: evaluations/ in the data folder)')
    .addHelpText('after', EXAMPLES)
    .action(async (flags: BacktestFlags) => {
      const change = await changeOf(flags);
      await withPlatform(processFlags(flags), {}, (platform) => backtest(platform, change, flags));
    });
  addSelectionOptions(command);
  addFormatOption(command, ['table', 'jsonl']);
  addSettingsOptions(command);
}

async function changeOf({ set, preset, bundle, prompts, current }: BacktestFlags): Promise<ForkRequest> {
  if ((set ?? preset ?? bundle ?? prompts ?? current) === undefined)
    throw new UsageError('Name the change with --bundle, --set, --preset, --prompts or --current.');
  if (set?.some((assignment) => /^\s*stay\./.test(assignment)))
    throw new UsageError("A live stay's feed is not played again, so the settings under `stay` cannot be backtested.");
  const { readChangedPrompts } = await import('#research/backtest/index');
  const texts = prompts === undefined ? undefined : readChangedPrompts(prompts);
  return { set, preset, current, prompts: texts, currentBundle: bundle !== undefined, trusted: true };
}

async function backtest(platform: Platform, change: ForkRequest, flags: BacktestFlags): Promise<void> {
  const [{ methodNote }, { readRecorded }, backtests, evaluation] = await Promise.all([
    import('#evaluation/pure'),
    import('#outcome/host/recorded'),
    import('#research/backtest/index'),
    import('#research/evaluation/index'),
  ]);
  const selection = selectionOf(flags);
  const served = backtests.servedResults((await readRecorded(platform, selection)).stays, flags.allResults);
  if (served.length === 0) throw new UsageError('There is nothing to backtest: no served result is in that selection.');
  const ids = served.map(({ deliberationId }) => deliberationId);
  await platform.audit.logAccess(actor(), 'backtest', ids);

  const test = new backtests.Backtest(platform, served, change);
  const counting = progressBar('Counting model calls', served.length);
  const plan = await test.plan(() => counting.tick()).finally(() => counting.stop());
  if (flags.dryRun) return flags.format === 'jsonl' ? printJson({ plan }) : print(backtests.planText(plan));
  warn(backtests.planText(plan));

  const folder = `backtest-${digestOf(JSON.stringify([change, flags.bundle, selection, flags.allResults])).slice(0, 12)}`;
  const out = flags.out ?? join(platform.settings.dataDir, 'evaluations', folder);
  const destination = await evaluation.prepareDestination(out, 'backtest');
  const progress = progressBar('Deliberating', served.length);
  const rerun = await test.run(plan, () => progress.tick()).finally(() => progress.stop());
  rerun.failures.forEach((failure) => warn(`failed: ${failure}`));

  const report = backtests.compareRerun(rerun, BOOTSTRAP);
  const [sections, method] = [backtests.backtestSections(report), methodNote(report)];
  if (flags.format === 'jsonl') printJson({ plan, ...report });
  else {
    printSections([...sections, ...backtests.moveSections(report)]);
    if (report.accuracy) print(method);
  }
  report.warnings.forEach((warning) => warn(`warning: ${warning}`));
  // No erasure reaches the files, so they name no case.
  const { moves, ...figures } = report;
  const page = evaluation.sectionsPage('In-hospital mortality: backtest', method, sections, report.warnings);
  await evaluation.writeReport(figures, page, destination);
  warn(`Wrote ${destination.json} and ${destination.html}`);
  if (rerun.failures.length > 0) process.exitCode = 1;
}
