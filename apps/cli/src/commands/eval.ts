import { join } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { digestOf, UsageError } from '#engine';
import type { SettingsFlags } from '#platform';
import type { Arm, ArmRun, Evaluation } from '#research/evaluation/index';
import { addCohortOptions, type CohortFlags, cohortLabels } from '../cohort-options';
import {
  actor,
  addFormatOption,
  addSettingsOptions,
  collect,
  positiveInteger,
  print,
  printJson,
  progressBar,
  warn,
  withPlatform,
  type Format,
} from '../common';
import { addAtHourOption, addInputOptions, inputOptions, type InputFlags } from '../input-options';
import { stayWorkflow } from '../preset-workflow';
import { addRecordedOption, type RecordedFlags } from '../recorded-options';
import { printSections } from '../section-printer';

interface EvalFlags extends SettingsFlags, CohortFlags, InputFlags, RecordedFlags {
  readonly recorded?: boolean;
  readonly compare?: readonly string[];
  readonly split?: 'fusion' | 'test';
  readonly byHour?: readonly number[];
  readonly thresholds?: readonly number[];
  readonly out?: string;
  readonly seismometer?: string;
  readonly resamples: number;
  readonly seed: number;
  readonly examples?: string;
  readonly exampleLabels?: string;
  readonly shots: number;
  readonly format: Format;
}

const NO_PRESET = 'default';
const WORKFLOW = 'mortality';

const EXAMPLES = `
Stays that were already deliberated under the same settings are read from the log, and cost nothing.

Examples:
  consilium eval set-b/ --labels Outcomes-b.txt --out report/
  consilium eval --recorded --since 2026-01-01
  consilium eval mimic-iv/ --by-hour 24,48,72,96 --out report/
  consilium eval stays/ --labels labels.csv --compare convene=uncertain
  consilium eval test/ --labels test/listfile.csv --bundle my-bundle --preset paper --compare without-rd,colacare,retain`;

function numbersUpTo(limit: number, what: string): (text: string) => number[] {
  return (text) => {
    const numbers = text.split(',').map(Number);
    if (numbers.every((number) => number > 0 && number < limit)) return [...new Set(numbers)].sort((a, b) => a - b);
    throw new InvalidArgumentError(`Give ${what}, with commas between them.`);
  };
}

export function register(program: Command): void {
  const command = program
    .command('eval')
    .description('measure discrimination, calibration and tokens on stays with known outcomes')
    .argument('[path...]', 'files, folders, .gz, .tar.gz or .zip, or - for standard input')
    .option(
      '--compare <arm>',
      'also run, and pair with the first: presets with commas between them, or one KEY=VALUE; may be repeated',
      collect,
    )
    .addOption(
      new Option('--split <part>', "only the stays in this part of the bundle's own split").choices(['fusion', 'test']),
    )
    .option(
      '--by-hour <hours>',
      'also score the patients still in the unit at each of these hours, such as 24,48,72,96',
      numbersUpTo(Infinity, 'hours above 0'),
    )
    .option(
      '--thresholds <risks>',
      "the risks at which to flag, such as 0.1,0.25 (default: the bands' edges, and some round ones)",
      numbersUpTo(1, 'risks above 0 and under 1'),
    )
    .option('--out <dir>', 'where evaluation.json and evaluation.html go (default: evaluations/ in the data folder)')
    .option('--seismometer <dir>', "also write the first arm's scores and outcomes there, for Epic's seismometer")
    .option('--resamples <n>', 'bootstrap resamples; the paper uses 100', positiveInteger, 1000)
    .option('--seed <n>', "the bootstrap's seed", positiveInteger, 42)
    .option('--examples <path>', 'training stays for the few-shot and mdagents presets to show')
    .option('--example-labels <file>', 'their outcomes (default: --labels)')
    .option('--shots <n>', 'how many of them to show', positiveInteger, 4)
    .addHelpText('after', EXAMPLES)
    .action(evaluateStays);
  addCohortOptions(command);
  addRecordedOption(command, 'in place of paths: score the results that were served against the recorded outcomes', [
    'labels',
    'allStays',
    'compare',
    'split',
    'examples',
    'atHour',
  ]);
  addFormatOption(command, ['table', 'jsonl']);
  addSettingsOptions(command);
  addAtHourOption(addInputOptions(command));
}

/** The settings of each arm, by its name. A preset takes the first arm's place, and KEY=VALUE is added to it. */
function armFlags(flags: EvalFlags): Map<string, SettingsFlags> {
  const [first = NO_PRESET, ...presets] = flags.preset?.split(',').map((name) => name.trim()) ?? [];
  const under = (name: string): SettingsFlags => ({ ...flags, preset: name === NO_PRESET ? undefined : name });
  const arms = new Map([first, ...presets].map((name) => [name, under(name)]));
  for (const arm of flags.compare ?? []) {
    if (arm.includes('=')) arms.set(arm, { ...under(first), set: [...(flags.set ?? []), arm] });
    else arm.split(',').forEach((name) => arms.set(name.trim(), under(name.trim())));
  }
  return arms;
}

async function evaluateStays(paths: string[], flags: EvalFlags): Promise<void> {
  if (flags.recorded) return (await import('../eval-recorded.js')).evaluateServed(flags);
  if (paths.length === 0) throw new UsageError('Name the stays to score, or give --recorded.');
  const [{ readLabels }, { loadSettings }, evaluation] = await Promise.all([
    import('#ehr'),
    import('#product'),
    import('#research/evaluation/index'),
  ]);
  const settings = armFlags(flags);
  if ((settings.size > 1 || flags.byHour) && paths.includes('-'))
    throw new UsageError('The stays are read once for each arm and hour, so --compare and --by-hour need files.');
  const shared = loadSettings({
    ...flags,
    preset: undefined,
    workflow: await stayWorkflow([...settings.values()][0]!),
  });
  const { dataDir } = shared;
  const input = await inputOptions(flags, shared);
  const labels = await cohortLabels(flags, [...paths, ...(flags.examples ? [flags.examples] : [])], input);
  const exampleLabels = flags.exampleLabels ? await readLabels(flags.exampleLabels, input) : labels;
  const include =
    flags.examples && flags.split
      ? await withPlatform({ ...flags, preset: undefined }, { workflow: WORKFLOW }, (platform) =>
          evaluation.outsidePart(platform, flags.split),
        )
      : undefined;
  const examples = flags.examples
    ? await evaluation.chooseExamples({ paths: [flags.examples], labels: exampleLabels, input, include }, flags.shots)
    : [];

  // Every arm is checked before the first one spends a token.
  const arms: Arm[] = [];
  for (const [name, armSettings] of settings) {
    const workflow = await stayWorkflow(armSettings);
    arms.push(
      await withPlatform(armSettings, { workflow, stages: workflow !== WORKFLOW && examples.length > 0 }, (platform) =>
        evaluation.planArm(name, platform, examples, workflow),
      ),
    );
  }
  evaluation.refuseUnfusedAblations(arms);
  const choices = [flags.allStays, input.atHour, flags.byHour].filter((choice) => choice !== undefined);
  const folder = digestOf([paths, flags.labels, flags.split, arms, ...choices]).slice(0, 12);
  const destination = await evaluation.prepareDestination(flags.out ?? join(dataDir, 'evaluations', folder));
  if (flags.seismometer) await evaluation.prepareFolder(flags.seismometer);

  const runs: ArmRun[] = [];
  for (const arm of arms) {
    const progress = progressBar(
      `Deliberating (${arm.name})`,
      runs[0] && cohortsOf(runs[0]).flatMap(({ cases }) => cases).length,
    );
    const options = { part: flags.split, hours: flags.byHour, examples, onCase: () => progress.tick() };
    const armSettings = settings.get(arm.name)!;
    const run = withPlatform(armSettings, { workflow: await stayWorkflow(armSettings), stages: true }, (platform) =>
      evaluation.runArm(
        arm,
        platform,
        { paths, labels, input, allStays: flags.allStays },
        { ...options, logRead: (ids) => platform.audit.logAccess(actor(), 'evaluate', ids) },
      ),
    );
    runs.push(await run.finally(() => progress.stop()));
  }

  const faults = faultsOf(runs);
  faults.forEach((fault) => warn(fault));
  const result = evaluation.evaluate(runs, { resamples: flags.resamples, seed: flags.seed }, flags.thresholds);
  await show(result, flags.format);
  await evaluation.writeEvaluation(result, destination);
  warn(`Wrote ${destination.json} and ${destination.html}`);
  if (flags.seismometer) {
    const { bundle } = runs[0]!.pins;
    const thresholds = flags.thresholds ?? bundle.bands.slice(1).map(({ from }) => from);
    const model = { name: `Consilium, bundle ${bundle.id}`, thresholds };
    await evaluation.writeSeismometer(flags.seismometer, evaluation.scoredStays(runs[0]!), model);
    warn(`Wrote seismometer's files to ${flags.seismometer}`);
  }
  if (faults.size > 0) process.exitCode = 1;
}

const cohortsOf = (run: ArmRun): Pick<ArmRun, 'cases' | 'leftovers'>[] => [run, ...(run.hours ?? [])];

/** Each once, although every arm and hour rejects the same stays. */
function faultsOf(runs: readonly ArmRun[]): Set<string> {
  const faults = runs.flatMap((run) =>
    cohortsOf(run).flatMap(({ cases, leftovers }) => [
      ...leftovers.rejected.map((cause) => `rejected: ${cause}`),
      ...cases.flatMap(({ caseId, error }) =>
        error === undefined ? [] : `failed under ${run.name}: case ${caseId}: ${error}`,
      ),
    ]),
  );
  return new Set(faults);
}

async function show(result: Evaluation, format: Format): Promise<void> {
  const [{ methodNote }, { terminalSections }] = await Promise.all([
    import('#evaluation/pure'),
    import('#research/evaluation/index'),
  ]);
  const { arms } = result;
  if (format === 'jsonl') {
    const brief = arms.map(({ actOnAll, predictors, ...arm }) => ({
      ...arm,
      predictors: predictors.map(({ curves, ...row }) => row),
    }));
    printJson({ ...result, arms: brief });
  } else {
    printSections(terminalSections(result));
    print(methodNote(result));
  }
  for (const { name, warnings } of arms) {
    warnings.forEach((warning) => warn(`warning: ${arms.length > 1 ? `${name}: ` : ''}${warning}`));
  }
}
