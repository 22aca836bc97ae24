import { folderIn, holdsFitted, writeFitted } from '#baselines/host/fitted';
import { isNetwork, pinTraining, requireEncoder } from '#baselines/host/pins';
import { BASELINE, EXAMPLES_SHOWN, TITLES, type Approach, type BaselineOptions } from '#baselines/rules';
import { compareText, sha256, UsageError } from '#engine';
import { Split, type Cohort, type LabelledStay } from '#experts';
import type { DeliberatingHost } from '#platform';
import { openTrainer } from '../training/python';
import { requireWritable, withScratch } from '../training/session';
import { readCohort, type CohortOptions } from '../training/train-bundle';
import { holdsBundle } from './bundle-folder';
import { learnFrom, type Learnt, type LessonOptions } from './lessons';
import { trainNetwork, type PartScores, type TrainedNetwork } from './train-network';

export type BaselineTraining = CohortOptions & Required<Pick<LessonOptions, 'logRead'>>;

export interface TrainedBaseline {
  readonly baseline: Approach;
  readonly folder: string;
  readonly stays: number;
  readonly calls: number;
  readonly tokens: number;
  readonly epoch?: number;
  readonly scores: readonly PartScores[];
  /** Cases that could not be read. */
  readonly rejected: number;
}

/** Survivors and deaths by turns, drawn by the seed, for as long as both last. */
function balancedSample(stays: readonly LabelledStay[], size: number, seed: number): LabelledStay[] {
  const drawn = stays
    .map((labelled) => ({ labelled, lot: sha256(`store:${seed}:${labelled.stay.caseId}`) }))
    .sort((a, b) => compareText(a.lot, b.lot))
    .map(({ labelled }) => labelled);
  const deaths = drawn.filter(({ outcome }) => outcome.died);
  const survivors = drawn.filter(({ outcome }) => !outcome.died);
  return survivors
    .slice(0, deaths.length)
    .flatMap((survivor, index) => [survivor, deaths[index]!])
    .slice(0, size);
}

async function fillStore(host: DeliberatingHost, { experts }: Cohort, options: BaselineTraining): Promise<Learnt[]> {
  const { approach, storeSize } = host.options<BaselineOptions>(BASELINE);
  // Only recalling needs it, but its lack should show before the calls are paid for.
  if (approach === 'mdteamgpt') await requireEncoder(host, 'encoder', approach);
  const sample = balancedSample(experts, approach === 'mdagents' ? EXAMPLES_SHOWN : storeSize, options.seed);
  const inputs = sample.map(({ stay, outcome }) => ({ stay, died: outcome.died }));
  return learnFrom(host, inputs, { ...options, onProgress: options.progress('Filling the store') });
}

/** Beside a bundle, a baseline learns from no patient of that bundle's test part, so that `eval --split` is fair. */
async function readBaselineCohort(options: BaselineTraining): Promise<{ cohort: Cohort; rejected: number }> {
  const split = holdsBundle(options.out) ? await Split.read(options.out) : undefined;
  const isHeldOut = ({ stay }: LabelledStay): boolean => split?.partOf(stay) === 'test';
  return readCohort(options, { test: 0, fusion: 0 }, isHeldOut);
}

/** Trains the network of PAI or EMERGE, or fills the store of MDAgents or MDTeamGPT. */
export async function trainBaseline(host: DeliberatingHost, options: BaselineTraining): Promise<TrainedBaseline> {
  const { settings, models } = await pinTraining(host);
  const { approach } = settings;
  const folder = folderIn(options.out, approach);
  requireWritable(folder);
  if (holdsFitted(folder) && !options.force)
    throw new UsageError(`${options.out} already holds a trained ${TITLES[approach]}. --force replaces it.`);
  const { cohort, rejected } = await readBaselineCohort(options);

  let trained: TrainedNetwork | undefined;
  if (isNetwork(approach)) {
    const runTrainer = await openTrainer(options.python, options.notice);
    trained = await withScratch((scratch) => trainNetwork(host, cohort, { ...options, scratch, runTrainer }));
  }
  const learnt = trained?.learnt ?? (await fillStore(host, cohort, options));

  const stays = trained ? cohort.experts.length : learnt.length;
  const prevalence = cohort.experts.filter(({ outcome }) => outcome.died).length / cohort.experts.length;
  const made = trained ? { network: trained.network } : { entries: learnt.map(({ id }) => id) };
  const split = new Split();
  for (const part of ['experts', 'test'] as const)
    split.add(
      part,
      cohort[part].map(({ stay }) => stay),
    );
  const fitted = { formatVersion: 1, approach, stays, prevalence, panel: models?.panel, ...made } as const;
  await writeFitted(folder, fitted, split, trained?.onnx);

  const total = (field: 'calls' | 'tokens'): number => learnt.reduce((sum, one) => sum + one[field], 0);
  const { epoch, scores = [] } = trained ?? {};
  return { baseline: approach, folder, stays, calls: total('calls'), tokens: total('tokens'), epoch, scores, rejected };
}
