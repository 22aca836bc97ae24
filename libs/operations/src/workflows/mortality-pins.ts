import type { ClinicalCase } from '#ehr/pure';
import { UsageError } from '#engine';
import { BENCHMARK_VARIABLES, findHead } from '#experts/pure';
import { STARTER_CORPUS } from '#knowledge/pure';
import {
  DOCTOR,
  exampleText,
  LEADER,
  RULES_PANEL,
  variantOf,
  type MortalityPins,
  type MortalitySettings,
} from '#mortality';
import { readPrompts } from '../package-files';
import type { Platform } from '../platform';
import { pinBundle } from '../resources/experts';
import { pinCorpus, pinReportEncoder } from '../resources/knowledge';
import { pinModels } from '../resources/llm';

type Pins = Omit<MortalityPins, 'warnings'>;

const PAPER_MODEL = /qwen3[-:]8b/i;

/** Deaths and survivors by turns, the first of each in the files, so that every run shows the same. */
async function readExamples({
  examples,
  exampleLabels,
  shots,
  variables,
}: MortalitySettings): Promise<string[] | undefined> {
  if (examples === undefined || exampleLabels === undefined) return undefined;
  const { readCases, readLabels } = await import('#ehr');
  const labels = await readLabels(exampleLabels);
  const chosen: (ClinicalCase | undefined)[] = Array.from({ length: shots });
  const diedAt = (place: number): boolean => place % 2 === 1;
  for await (const outcome of readCases([examples])) {
    if (!('case' in outcome)) continue;
    const died = labels.find(outcome.case)?.died;
    const free = chosen.findIndex((stay, place) => !stay && diedAt(place) === died);
    if (free >= 0) chosen[free] = outcome.case;
    if (chosen.every(Boolean)) return chosen.map((stay, place) => exampleText(stay!, diedAt(place), variables));
  }
  throw new UsageError(`${examples} has too few labelled stays for ${shots} shots, of which half must be deaths.`);
}

/** Where a run with the paper's prompts is not the paper's experiment. */
function departuresFromPaper({ bundle, corpus, reportEncoder, models }: Pins): string[] {
  const further = bundle.variables.filter((name) => !BENCHMARK_VARIABLES.includes(name));
  const departures = [
    (bundle.recipe !== 'paper' || further.length > 1) &&
      `the experts were trained on ${bundle.name} by the ${bundle.recipe} recipe, not on MIMIC's 17 variables by the paper's`,
    corpus?.corpora.some(({ name }) => name === STARTER_CORPUS) &&
      'the corpus holds the starter notes, not only the MSD Manual',
    corpus && corpus.encoder?.name !== 'medcpt' && `retrieval uses ${corpus.encoder?.name ?? 'BM25'}, not MedCPT`,
    reportEncoder?.name !== 'gatortron' && `the report encoder is ${reportEncoder?.name ?? 'missing'}, not GatorTron`,
    !PAPER_MODEL.test(models?.panel ?? '') && `the panel is ${models?.panel ?? RULES_PANEL}, not Qwen3-8B`,
  ].filter(Boolean);
  return departures.length > 0 ? [`This differs from the paper: ${departures.join('; ')}.`] : [];
}

/** A language model with no head is the usual case, and `riskSource` says so. A head that goes unused is a surprise. */
function unusedHead({ bundle, models, variant, reportEncoder }: Pins): string[] {
  const panel = models?.panel ?? RULES_PANEL;
  if (!bundle.heads.some((head) => head.panel === panel)) return [];
  if (reportEncoder && findHead(bundle, { panel, variant, encoder: reportEncoder.id })) return [];
  const cause = reportEncoder
    ? 'the bundle has no head for these settings and this encoder (`train --panel-only` fits one)'
    : 'no text encoder is available';
  return [`The panel's report has no part in the risk: ${cause}.`];
}

export async function pinMortality(settings: MortalitySettings, platform: Platform): Promise<MortalityPins> {
  const bundle = await pinBundle(platform);
  const known = bundle.experts.map(({ name }) => name);
  const unknown = settings.experts.find((name) => !known.includes(name));
  if (unknown) throw new UsageError(`The bundle has no expert "${unknown}". It has ${known.join(', ')}.`);

  const singleCall = settings.method !== 'panel';
  const sits = !singleCall && settings.convene !== 'never';
  const models = sits || singleCall ? pinModels(platform, singleCall ? [DOCTOR] : [DOCTOR, LEADER]) : undefined;
  if (singleCall && !models) {
    throw new UsageError(`${settings.method} needs a language model. Set CONSILIUM_LLM_URL and CONSILIUM_LLM_MODEL.`);
  }
  const prompts = models && readPrompts('mortality');
  const pins: Pins = {
    settings,
    bundle,
    variant: variantOf(settings, prompts),
    models,
    prompts,
    corpus: sits && settings.passages > 0 ? await pinCorpus(platform, settings.corpora) : undefined,
    reportEncoder: sits ? await pinReportEncoder(platform) : undefined,
    examples: settings.method === 'few-shot' ? await readExamples(settings) : undefined,
  };
  const invented = settings.method === 'few-shot' && !pins.examples;
  const warnings = [
    ...(pins.corpus?.warnings ?? []),
    ...(sits ? unusedHead(pins) : []),
    ...(sits && settings.promptStyle === 'paper' ? departuresFromPaper(pins) : []),
    ...(invented
      ? ['The few-shot examples are invented. Set examples and example_labels to show real training stays.']
      : []),
  ];
  return { ...pins, warnings };
}
