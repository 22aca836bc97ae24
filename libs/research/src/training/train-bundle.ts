import { UsageError } from '#engine';
import {
  type Cohort,
  type Device,
  type LabelledStay,
  patientOf,
  type Recipe,
  RECIPES,
  requireBothOutcomes,
  sanityFaults,
  splitCohort,
  trainExperts,
} from '#experts';
import type { MortalityOptions } from '#mortality/rules';
import type { Host } from '#platform';
import { pinReportEncoder } from '#platform/ports/knowledge';
import { readStays } from './read-stays';
import { addRulesHead } from './rules-head';
import { inSession, requireFreeFolder, type SessionOptions, type Trained } from './session';

export interface CohortOptions extends SessionOptions {
  readonly paths: readonly string[];
  /** A test set of the user's own, in place of a random share. */
  readonly testPaths?: readonly string[];
  readonly testShare?: number;
  readonly fusionShare?: number;
}

export interface TrainOptions extends CohortOptions {
  /** Default: `paper` under the paper's presets, and otherwise `default`. */
  readonly recipe?: keyof typeof RECIPES;
  readonly name: string;
  readonly notes: string;
  readonly device: Device;
}

/** `isHeldOut` marks stays that must be in the test part. */
export async function readCohort(
  options: CohortOptions,
  shares: Recipe['shares'],
  isHeldOut: (stay: LabelledStay) => boolean = () => false,
): Promise<{ cohort: Cohort; rejected: number }> {
  const { testPaths, testShare = testPaths ? 0 : shares.test, fusionShare = shares.fusion } = options;
  if (testShare + fusionShare >= 1) throw new UsageError('The test and fusion shares leave no stay for the experts.');
  const own = options.recorded
    ? { stays: await options.recorded.readStays(), rejected: 0 }
    : await readStays(options.paths, options);
  const test = testPaths ? await readStays(testPaths, options) : { stays: [], rejected: 0 };
  const tested = new Set(test.stays.map((stay) => patientOf(stay).id));
  const stays = own.stays.filter((stay) => !tested.has(patientOf(stay).id));
  if (stays.length < own.stays.length) {
    options.notice(
      `warning: stays left out, since their patients are in the test set: ${own.stays.length - stays.length}`,
    );
  }
  const cohort = splitCohort(
    stays.filter((stay) => !isHeldOut(stay)),
    { test: testShare, fusion: fusionShare },
    options.seed,
  );
  const died = cohort.experts.map(({ outcome }) => outcome.died);
  requireBothOutcomes(died, 'Training');
  return {
    cohort: { ...cohort, test: [...cohort.test, ...stays.filter(isHeldOut), ...test.stays] },
    rejected: own.rejected + test.rejected,
  };
}

/** Makes a bundle from labelled stays. It calls no language model. */
export async function trainBundle(host: Host, options: TrainOptions): Promise<Trained> {
  requireFreeFolder(options);
  const settings = host.options<MortalityOptions>('mortality');
  const recipe = RECIPES[options.recipe ?? (settings.promptStyle === 'paper' ? 'paper' : 'default')];
  const unknown = settings.experts.find((name) => !Object.hasOwn(recipe.experts, name));
  if (unknown) throw new UsageError(`The ${recipe.name} recipe trains no expert "${unknown}".`);
  const { cohort, rejected } = await readCohort(options, recipe.shares);
  const encoder = await pinReportEncoder(host);
  if (!encoder) options.notice('warning: there is no text encoder, so the bundle gets the experts-only head alone');

  const made = await inSession(options, async (session) => {
    const { name, notes, device } = options;
    const { draft, pool } = session;
    const trained = await trainExperts({ cohort, recipe, name, notes, device, folder: draft, pool }, session);
    if (encoder) await addRulesHead(host, { cohort, trained, settings, encoder }, session);
  });
  for (const fault of sanityFaults(made.figures)) options.notice(`warning: the bundle fails a sanity probe: ${fault}`);
  return { ...made, rejected };
}
