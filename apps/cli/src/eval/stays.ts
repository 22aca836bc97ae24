import { join } from 'node:path';
import { readLabels } from '#ehr';
import { digestOf, UsageError } from '#engine';
import { methodNote } from '#evaluation/pure';
import type { SettingsFlags } from '#platform';
import { loadSettings } from '#product';
import {
  type Arm,
  type ArmRun,
  chooseExamples,
  evaluate,
  type Evaluation,
  outsidePart,
  planArm,
  prepareDestination,
  prepareFolder,
  refuseUnfusedAblations,
  runArm,
  scoredStays,
  terminalSections,
  writeEvaluation,
  writeSeismometer,
} from '#research/evaluation/index';
import { cohortLabels } from '../cohort-options';
import { actor, print, printJson, progressBar, warn, withPlatform, type Format } from '../common';
import { inputOptions } from '../input-options';
import { stayWorkflow } from '../preset-workflow';
import { printSections } from '../section-printer';
import type { EvalFlags } from './flags';

const NO_PRESET = 'default';
const WORKFLOW = 'mortality';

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

export async function evaluateStays(paths: string[], flags: EvalFlags): Promise<void> {
  if (paths.length === 0) throw new UsageError('Name the stays to score, or give --recorded.');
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
          outsidePart(platform, flags.split),
        )
      : undefined;
  const examples = flags.examples
    ? await chooseExamples({ paths: [flags.examples], labels: exampleLabels, input, include }, flags.shots)
    : [];

  // Every arm is checked before the first one spends a token.
  const arms: Arm[] = [];
  for (const [name, armSettings] of settings) {
    const workflow = await stayWorkflow(armSettings);
    arms.push(
      await withPlatform(armSettings, { workflow, stages: workflow !== WORKFLOW && examples.length > 0 }, (platform) =>
        planArm(name, platform, examples, workflow),
      ),
    );
  }
  refuseUnfusedAblations(arms);
  const choices = [flags.allStays, input.atHour, flags.byHour].filter((choice) => choice !== undefined);
  const folder = digestOf([paths, flags.labels, flags.split, arms, ...choices]).slice(0, 12);
  const destination = await prepareDestination(flags.out ?? join(dataDir, 'evaluations', folder));
  if (flags.seismometer) await prepareFolder(flags.seismometer);

  const runs: ArmRun[] = [];
  for (const arm of arms) {
    const progress = progressBar(
      `Deliberating (${arm.name})`,
      runs[0] && cohortsOf(runs[0]).flatMap(({ cases }) => cases).length,
    );
    const options = { part: flags.split, hours: flags.byHour, examples, onCase: () => progress.tick() };
    const armSettings = settings.get(arm.name)!;
    const run = withPlatform(armSettings, { workflow: await stayWorkflow(armSettings), stages: true }, (platform) =>
      runArm(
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
  const result = evaluate(runs, { resamples: flags.resamples, seed: flags.seed }, flags.thresholds);
  show(result, flags.format);
  await writeEvaluation(result, destination);
  warn(`Wrote ${destination.json} and ${destination.html}`);
  if (flags.seismometer) {
    const { bundle } = runs[0]!.pins;
    const thresholds = flags.thresholds ?? bundle.bands.slice(1).map(({ from }) => from);
    const model = { name: `Consilium, bundle ${bundle.id}`, thresholds };
    await writeSeismometer(flags.seismometer, scoredStays(runs[0]!), model);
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

function show(result: Evaluation, format: Format): void {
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
