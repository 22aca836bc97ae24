import { BASELINE } from '#baselines/rules';
import { InputError, mapConcurrently, UsageError } from '#engine';
import { readSplit } from '#mortality/host/experts';
import { pinMortality } from '#mortality/host/pins';
import {
  headFor,
  RULES_PANEL,
  seatsPanel,
  type MortalityOptions,
  type MortalityPins,
  type MortalityState,
} from '#mortality/rules';
import type { DeliberatingHost, DeliberationView } from '#platform';
import { casesInFlight } from '../in-flight';
import { baselineMethod, planBaseline, type ArmMethod, type BaselineArmPins } from './baseline-arm';
import {
  exampleTexts,
  exclusionsOf,
  labelledStays,
  noLeftovers,
  type CohortSource,
  type LabelledStay,
  type Leftovers,
} from './cohort';
import { scoredCase, type ScoredCase } from './scored-case';

/** One configuration under test: a preset, or a change of settings. */
export interface Arm {
  readonly name: string;
  readonly pins: MortalityPins | BaselineArmPins;
}

export const isMortality = (pins: Arm['pins']): pins is MortalityPins => 'variant' in pins;

interface CohortRun {
  readonly cases: readonly ScoredCase[];
  readonly leftovers: Leftovers;
  /** Cases that the bundle was fitted on, or that few-shot showed with their outcome. */
  readonly seenInTraining: number;
}

/** The stays that were still in the unit at an hour, each on the window that ends there. */
export interface HourRun extends CohortRun {
  readonly hour: number;
}

export interface ArmRun extends Arm, CohortRun {
  readonly hours?: readonly HourRun[];
}

export interface RunOptions {
  /** Only the stays in this part of the bundle's own split. */
  readonly part?: 'fusion' | 'test';
  /** The hours of the stay at which the cohort is scored as well. */
  readonly hours?: readonly number[];
  readonly examples: readonly LabelledStay[];
  readonly onCase: () => void;
  /** Writes the access log, before anything of these deliberations is shown. */
  logRead(ids: readonly string[]): Promise<void>;
}

/** Keeps the patients who are scored out of the examples, where both come from one folder. */
export async function outsidePart(host: DeliberatingHost, part: RunOptions['part']): Promise<CohortSource['include']> {
  const split = await readSplit(host);
  return (stay) => split.partOf(stay) !== part;
}

export async function planArm(
  name: string,
  host: DeliberatingHost,
  examples: readonly LabelledStay[],
  workflow = 'mortality',
): Promise<Arm> {
  if (workflow === BASELINE) return { name, pins: await planBaseline(host, examples) };
  const options = host.options<MortalityOptions>('mortality');
  const shown = options.method === 'few-shot' && examples.length > 0;
  const settings = shown ? { ...options, examples: exampleTexts(examples, options.variables) } : options;
  return { name, pins: await pinMortality(settings, host) };
}

export function panelOf({ pins }: Arm): string {
  return pins.models?.panel ?? RULES_PANEL;
}

export function isFused({ pins }: Arm): boolean {
  return isMortality(pins) && headFor(pins) !== undefined;
}

/** Without a head of its own an ablation gives the experts' risk, and a comparison would show a difference of zero. */
export function refuseUnfusedAblations(arms: readonly Arm[]): void {
  const panels = arms.flatMap(({ name, pins }) =>
    isMortality(pins) && seatsPanel(pins.settings) ? { name, pins } : [],
  );
  const unfused = panels.filter((arm) => !isFused(arm));
  if (unfused.length === 0 || new Set(panels.map(({ pins }) => pins.variant)).size < 2) return;
  const cause = unfused.every(({ pins }) => pins.reportEncoder)
    ? 'the bundle has no head for that panel, those settings and that encoder. Deliberate training stays under each, and fit its head with `consilium train --panel-only`'
    : 'there is no report encoder. See `consilium check`';
  throw new UsageError(
    `Cannot compare: under ${unfused.map(({ name }) => name).join(', ')} the panel's report would have no part in the risk, since ${cause}.`,
  );
}

/** Deliberates each labelled stay, or takes its recorded deliberation. Some process must be running the stages. */
export async function runArm(
  arm: Arm,
  host: DeliberatingHost,
  source: CohortSource,
  options: RunOptions,
): Promise<ArmRun> {
  const whole = await runCohort(arm, host, source, options);
  if (whole.cases.length === 0) throw new UsageError(nothingToScore(whole.leftovers, source));
  const hours: HourRun[] = [];
  for (const hour of options.hours ?? []) {
    const stillThere = { ...source, allStays: false, input: { ...source.input, atHour: hour, onNotice: undefined } };
    hours.push({ hour, ...(await runCohort(arm, host, stillThere, options)) });
  }
  return { ...arm, ...whole, hours };
}

async function mortalityMethod(
  { settings }: MortalityPins,
  host: DeliberatingHost,
  { examples }: RunOptions,
): Promise<ArmMethod> {
  const split = await readSplit(host);
  const shown = new Set(settings.method === 'few-shot' ? examples.map(({ stay }) => stay.caseId) : []);
  return {
    workflow: 'mortality',
    split,
    wasTrainedOn: (stay) =>
      settings.method === 'panel' ? (split.partOf(stay) ?? 'test') !== 'test' : shown.has(stay.caseId),
    score: (view, died) => scoredCase(view as DeliberationView<MortalityState>, died),
  };
}

async function runCohort(
  arm: Arm,
  host: DeliberatingHost,
  source: CohortSource,
  options: RunOptions,
): Promise<CohortRun> {
  const { pins } = arm;
  const method = await (isMortality(pins) ? mortalityMethod(pins, host, options) : baselineMethod(pins, host));
  const cohort = options.part
    ? { ...source, include: (stay: LabelledStay['stay']) => method.split.partOf(stay) === options.part }
    : source;
  const leftovers = noLeftovers();
  const cases: ScoredCase[] = [];
  const read: string[] = [];
  let seenInTraining = 0;

  const deliberate = async ({ stay, died }: LabelledStay): Promise<ScoredCase | undefined> => {
    if (method.wasTrainedOn(stay)) seenInTraining++;
    try {
      const { deliberationId } = await host.deliberations.deliberate(method.workflow, stay, {
        options: pins.settings,
        purpose: 'evaluation',
      });
      read.push(deliberationId!);
      return method.score(await host.deliberations.view(deliberationId!), died);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      leftovers.rejected.push(`case ${stay.caseId}: ${error.message}`);
      return undefined;
    }
  };
  const inFlight = casesInFlight(host);
  for await (const scored of mapConcurrently(labelledStays(cohort, leftovers), inFlight, deliberate)) {
    if (scored) cases.push(scored);
    options.onCase();
  }
  await options.logRead(read);
  return { cases, leftovers, seenInTraining };
}

function nothingToScore(
  { rejected, unlabelled, outsideSplit, ...excluded }: Leftovers,
  { labels }: CohortSource,
): string {
  const causes = [
    ...exclusionsOf(excluded),
    unlabelled > 0 && `${unlabelled} cases have none of the ${labels.size} labels (do the ids agree?)`,
    outsideSplit > 0 && `${outsideSplit} are outside that part of the bundle's split`,
    rejected[0] && `${rejected.length} were rejected, first ${rejected[0]}`,
  ].filter(Boolean);
  return `There is nothing to score: ${causes.join('; ') || 'no case was found'}.`;
}
