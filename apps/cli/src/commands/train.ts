import { readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf, UsageError } from '#engine';
import type { Progress } from '#experts';
import type { Platform, SettingsFlags } from '#platform';
import type { Trained } from '#research/training/session';
import type { CohortOptions, TrainOptions } from '#research/training/train-bundle';
import { addCohortOptions, type CohortFlags, cohortLabels } from '../cohort-options';
import {
  actor,
  addFormatOption,
  addSettingsOptions,
  collect,
  type Format,
  oneLine,
  phases,
  positiveInteger,
  print,
  printJson,
  table,
  warn,
  withPlatform,
} from '../common';
import { addInputOptions, type InputFlags, inputOptions } from '../input-options';
import { stayWorkflow } from '../preset-workflow';
import { addRecordedOption, type RecordedFlags, selectionOf } from '../recorded-options';
import { refuseBundleFlags, showBaseline } from '../train-baseline';

interface TrainFlags
  extends
    SettingsFlags,
    CohortFlags,
    InputFlags,
    RecordedFlags,
    Pick<
      TrainOptions,
      'out' | 'force' | 'seed' | 'python' | 'workers' | 'recipe' | 'device' | 'testShare' | 'fusionShare'
    > {
  readonly panelOnly?: boolean;
  readonly recorded?: boolean;
  readonly test?: readonly string[];
  readonly name?: string;
  readonly notes?: string;
  readonly format: Format;
}

const EXAMPLES = `
The first run sets up its own Python with uv. Stays are split by patient, and the split, the
figures and a model card are saved with the bundle. Use the bundle with --bundle DIR.

Examples:
  consilium train stays/ --labels labels.csv --out my-bundle
  consilium train --recorded --until 2026-06-30 --out site-bundle
  consilium train mimic-iv/ --out mimic-bundle
  consilium train set-a/ --test set-b/ --labels Outcomes-a.txt --labels Outcomes-b.txt --out a-to-b
  consilium train --panel-only --labels labels.csv --bundle my-bundle --out with-my-panel
  consilium train stays/ --labels labels.csv --preset pai --out my-bundle`;

function share(text: string): number {
  if (!/^(0|0?\.\d+)$/.test(text)) throw new InvalidArgumentError('Expected a share from 0 to below 1, such as 0.1.');
  return Number(text);
}

const seed = (text: string): number => (text === '0' ? 0 : positiveInteger(text));
const forExperts = (flags: string, description: string): Option =>
  new Option(flags, description).conflicts('panelOnly');

export function register(program: Command): void {
  const command = program
    .command('train')
    .description('make a model bundle, or train a baseline, from stays with known outcomes')
    .argument('[path...]', 'files, folders, .gz, .tar.gz or .zip, or - for standard input')
    .requiredOption('--out <dir>', 'the folder to write')
    .option('--force', 'replace a bundle that is already there')
    .option('--panel-only', "keep the bundle's experts, and fit report-aware heads from recorded deliberations")
    .addOption(
      forExperts('--recipe <name>', "quick tries out a cohort; paper is the default under the paper's presets").choices(
        ['default', 'quick', 'paper'],
      ),
    )
    .addOption(forExperts('--test <path>', 'stays that are only scored; may be repeated').argParser(collect))
    .addOption(
      forExperts('--test-share <share>', 'patients held out at random and only scored (default: 0.1; paper: 0.05)')
        .argParser(share)
        .conflicts('test'),
    )
    .addOption(
      forExperts('--fusion-share <share>', 'patients held out for --panel-only (default: 0; paper: 0.05)').argParser(
        share,
      ),
    )
    .addOption(forExperts('--name <text>', "the data's name in reports (default: the folder's name)"))
    .addOption(
      forExperts('--notes <file>', 'Markdown for the model card: where the data come from, and whom to credit'),
    )
    .addOption(
      forExperts('--device <device>', 'auto uses a GPU if there is one')
        .choices(['auto', 'cpu', 'cuda'])
        .default('auto'),
    )
    .option('--seed <n>', 'for the split and every model', seed, 42)
    .option('--workers <n>', 'processes at work (default: one for each core, up to 16)', positiveInteger)
    .option('--python <path>', "an interpreter that has the trainer's packages; nothing is then installed")
    .addHelpText('after', EXAMPLES)
    .action(train);
  addCohortOptions(command);
  addRecordedOption(command, 'in place of paths: the stays that were served, with their recorded outcomes', [
    'labels',
    'allStays',
    'test',
  ]);
  addFormatOption(command, ['table', 'jsonl']);
  addSettingsOptions(command);
  addInputOptions(command);
}

function readNotes(path: string | undefined): string {
  try {
    return path === undefined ? '' : readFileSync(path, 'utf8');
  } catch (error) {
    throw new UsageError(`cannot read --notes: ${messageOf(error)}`);
  }
}

async function sessionOf(
  platform: Platform,
  paths: string[],
  flags: TrainFlags,
  progress: Progress,
): Promise<CohortOptions & { logRead(ids: readonly string[]): Promise<void> }> {
  const input = await inputOptions(flags, platform.settings);
  const logRead = (ids: readonly string[]): Promise<void> => platform.audit.logAccess(actor(), 'train', ids);
  const voice = { progress, notice: warn };
  const recorded = flags.recorded
    ? await (
        await import('#research/recorded/cohort')
      ).trainingCohort(platform, { ...voice, logRead, selection: selectionOf(flags) })
    : undefined;
  const labels = recorded?.labels ?? (await cohortLabels(flags, [...paths, ...(flags.test ?? [])], input));
  return { ...flags, ...voice, labels, recorded, input, paths, testPaths: flags.test, logRead };
}

async function fitBaseline(paths: string[], flags: TrainFlags): Promise<void> {
  refuseBundleFlags(flags);
  const { trainBaseline } = await import('#research/baselines/train-baseline');
  const bars = phases();
  // PAI alone is trained without deliberations, and so without the log.
  const needs = { workflow: 'baseline', stages: flags.preset !== 'pai' };
  const trained = await withPlatform(flags, needs, async (platform) =>
    trainBaseline(platform, await sessionOf(platform, paths, flags, bars.progress)),
  ).finally(bars.stop);
  showBaseline(trained, flags);
  if (trained.rejected > 0) process.exitCode = 1;
}

async function train(paths: string[], flags: TrainFlags): Promise<void> {
  if (!paths.length && !flags.panelOnly && !flags.recorded)
    throw new UsageError('Name the stays to train on, or give --recorded or --panel-only.');
  if ((await stayWorkflow(flags)) === 'baseline') return fitBaseline(paths, flags);
  const notes = readNotes(flags.notes);
  const bars = phases();
  const trained = await withPlatform(flags, { workflow: 'mortality' }, async (platform) => {
    const session = await sessionOf(platform, paths, flags, bars.progress);
    if (flags.panelOnly) return (await import('#research/training/train-panel')).trainPanel(platform, session);
    const { trainBundle } = await import('#research/training/train-bundle');
    const name = oneLine(flags.name ?? basename(resolve(flags.out)));
    return trainBundle(platform, { ...flags, ...session, recorded: session.recorded, name, notes });
  }).finally(bars.stop);

  if (flags.format === 'jsonl') printJson({ bundle: trained.summary.id, out: flags.out, ...trained.figures });
  else await show(trained, flags);
  if (trained.rejected > 0) process.exitCode = 1;
}

async function show({ summary, figures }: Trained, { out, panelOnly }: TrainFlags): Promise<void> {
  const { CARD_FILE } = await import('#experts');
  const where = (onTest: boolean): string => (onTest ? 'test part' : 'out of fold');
  const experts = { title: `experts, ${where(!!figures.test)}`, scores: (figures.test ?? figures.outOfFold).models };
  const heads = figures.heads.map(({ id, outOfFold, test }) => {
    const { panel, variant } = summary.heads.find((head) => head.id === id)!;
    return { title: `${panel} (${variant}), ${where(test.length > 0)}`, scores: test.length ? test : outOfFold };
  });
  for (const { title, scores } of panelOnly ? heads : [experts, ...heads]) {
    const rows = scores.map(({ name, stays, auroc, auprc, minPrecisionRecall, calibrationError }) => [
      name,
      stays,
      ...[auroc, auprc, minPrecisionRecall, calibrationError].map((value) => value?.toFixed(4) ?? 'n/a'),
    ]);
    print(`${table([[title, 'stays', 'AUROC', 'AUPRC', 'min(+P,Se)', 'calibration error'], ...rows])}\n`);
  }
  print(oneLine(`Wrote bundle ${summary.id}. Its model card is ${join(out, CARD_FILE)}`));
}
