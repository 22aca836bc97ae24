import { configuredFolder, holdsFitted } from '#baselines/host/fitted';
import { pinBaseline } from '#baselines/host/pins';
import { BASELINE, conclusionOf, EXAMPLES_SHOWN } from '#baselines/rules';
import type { BaselineOptions, BaselinePins, BaselineState } from '#baselines/rules';
import type { ClinicalCase } from '#ehr/pure';
import { digestOf } from '#engine';
import { Bundle, OnnxPool, Split } from '#experts';
import type { BundleSummary } from '#experts/pure';
import { packageFile, type DeliberatingHost, type DeliberationView, type Host } from '#platform';
import { holdsBundle } from '../baselines/bundle-folder';
import { learnFrom } from '../baselines/lessons';
import type { LabelledStay } from './cohort';
import { chatsOf, type ScoredCase } from './scored-case';

export interface BaselineArmPins extends BaselinePins {
  /** What an evaluation reads of a bundle. */
  readonly bundle: Pick<BundleSummary, 'id' | 'prevalence' | 'bands' | 'heads'>;
}

/** How one arm's stays are split, deliberated and scored. */
export interface ArmMethod {
  readonly workflow: string;
  readonly split: Split;
  wasTrainedOn(stay: ClinicalCase): boolean;
  score(view: DeliberationView, died: boolean): ScoredCase;
}

/** `--bundle` may name a folder of baselines alone. */
function bundleFolder({ settings: { bundle } }: Host): string {
  return bundle !== undefined && holdsBundle(bundle) ? bundle : packageFile('assets', 'bundle');
}

/** With examples, some process must be running the stages, since they are recorded under their own patients. */
export async function planBaseline(
  host: DeliberatingHost,
  examples: readonly LabelledStay[],
): Promise<BaselineArmPins> {
  const options = host.options<BaselineOptions>(BASELINE);
  const shown = options.approach === 'mdagents' ? await learnFrom(host, examples.slice(0, EXAMPLES_SHOWN)) : [];
  const pins = await pinBaseline(
    shown.length > 0 ? { ...options, exampleIds: shown.map(({ id }) => id) } : options,
    host,
  );
  const { prevalence, bands } = (await Bundle.open(bundleFolder(host), new OnnxPool(1))).summary;
  const { fitted } = pins;
  const id = fitted ? digestOf(fitted).slice(0, 16) : 'none';
  return { ...pins, bundle: { id, prevalence: fitted?.prevalence ?? prevalence, bands, heads: [] } };
}

function scoredBaseline(
  { state, usage, failure, status, events }: DeliberationView<BaselineState>,
  died: boolean,
): ScoredCase {
  const { caseId, patientId } = state.case;
  const { admittedAt, ...profile } = state.case.profile;
  const conclusion = conclusionOf(state);
  const chats = chatsOf(events);
  return {
    caseId,
    patientId,
    died,
    profile,
    ...(conclusion ? { risk: conclusion.probability } : { error: failure?.cause ?? status }),
    experts: {},
    convened: false,
    dissent: false,
    calls: chats.length,
    promptTokens: usage.prompt,
    completionTokens: usage.completion,
    doctorPromptTokens: [],
    usageMissing: chats.some(({ result }) => result.usageMissing),
  };
}

export async function baselineMethod({ settings, fitted }: BaselinePins, host: Host): Promise<ArmMethod> {
  const folder = configuredFolder(host, settings.approach);
  const own = holdsFitted(folder) ? await Split.read(folder) : undefined;
  const isAlone = host.settings.bundle !== undefined && !holdsBundle(host.settings.bundle);
  return {
    workflow: BASELINE,
    split: own && isAlone ? own : await Split.read(bundleFolder(host)),
    // A store never gives a patient their own entries.
    wasTrainedOn: (stay) => fitted?.network !== undefined && own?.partOf(stay) === 'experts',
    score: (view, died) => scoredBaseline(view as DeliberationView<BaselineState>, died),
  };
}
