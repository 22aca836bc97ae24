import { graphs } from '#diagnosis/host/graph/port';
import { CATALOGUE } from '#ehr/pure';
import { UsageError } from '#engine';
import type { EncoderPin } from '#knowledge/pure';
import type { ModelsPin, Prompts } from '#llm/pure';
import { keepNothing, readPrompts, type Host, type Keep } from '#platform';
import { knowledge, pinCorpus } from '#platform/ports/knowledge';
import { pinModels } from '#platform/ports/llm';
import { BASELINE, entriesOf, ROLES, TITLES } from '../rules';
import type { Approach, BaselineOptions, BaselinePins, Fitted } from '../rules';
import { configuredFolder, readFitted, readWeights } from './fitted';

type Pins = Omit<BaselinePins, 'warnings'>;

const approachOf = ({ approach }: BaselineOptions): Approach => approach;

export const isNetwork = (approach: Approach): boolean => approach === 'pai' || approach === 'emerge';

const howToTrain = (approach: Approach): string =>
  `Run 'consilium train STAYS --labels FILE --preset ${approach} --out DIR', and then give --bundle DIR.`;

function pinPrompts(): Prompts {
  return { ...readPrompts('baselines'), 'invented-examples': readPrompts('mortality')['invented-examples']! };
}

function pinAgents(host: Host, approach: Approach): ModelsPin {
  const models = pinModels(host, ROLES[approach]);
  if (models) return models;
  const fix = 'Set CONSILIUM_LLM_URL and CONSILIUM_LLM_MODEL, and in a fork of PAI give --current too.';
  throw new UsageError(`${TITLES[approach]} needs a language model. ${fix}`);
}

export async function requireEncoder(
  host: Host,
  setting: 'encoder' | 'reportEncoder',
  approach: Approach,
): Promise<EncoderPin> {
  const { pin, problem } = await (await host.use(knowledge)).models.chooseEncoder(host.settings.knowledge[setting]);
  if (pin) return pin;
  throw new UsageError(`${TITLES[approach]} needs knowledge.${setting}: ${problem ?? 'it is switched off'}`);
}

async function pinGraph(host: Host, name: string | undefined): Promise<BaselinePins['graph']> {
  if (name === 'umls') throw new UsageError('EMERGE embeds all the findings of its graph, so it needs a local one.');
  const { store } = await host.use(graphs);
  return store.pin(name ?? (await store.newest()));
}

/** What a baseline needs in training as much as afterwards. */
async function pinMethod(settings: BaselineOptions, host: Host, keep: Keep): Promise<Pins> {
  const { approach, corpora, graph } = settings;
  const pins = { settings, catalogue: await keep('catalogue', () => CATALOGUE) };
  if (approach === 'pai') return pins;
  const agents = {
    ...pins,
    models: await keep('models', () => pinAgents(host, approach), approachOf),
    prompts: await keep('prompts', pinPrompts, approachOf),
  };
  if (approach !== 'emerge') return agents;
  const withApproach = (key: 'corpora' | 'graph') => (options: BaselineOptions) => [
    options.approach,
    options[key] ?? null,
  ];
  return {
    ...agents,
    encoder: await keep('encoder', () => requireEncoder(host, 'encoder', approach), approachOf),
    corpus: await keep('corpus', () => pinCorpus(host, corpora), withApproach('corpora')),
    graph: await keep('graph', () => pinGraph(host, graph), withApproach('graph')),
  };
}

async function pinFitted(host: Host, approach: Approach): Promise<Fitted | undefined> {
  const fitted = await readFitted(configuredFolder(host, approach), approach);
  if (fitted?.network || !isNetwork(approach)) return fitted;
  const where = host.settings.bundle === undefined ? 'is shipped' : `is in ${host.settings.bundle}`;
  throw new UsageError(`No trained ${TITLES[approach]} ${where}. ${howToTrain(approach)}`);
}

function warningsOf(pins: Pins): string[] {
  const { settings, fitted, models, corpus, graph } = pins;
  const { approach } = settings;
  const isEmpty = entriesOf(pins).length === 0;
  const other = fitted?.panel !== undefined && fitted.panel !== models?.panel;
  return [
    ...(corpus?.warnings ?? []),
    graph?.modelWritten === true && `The graph "${graph.name}" is model-written, and no clinician has checked it.`,
    other && `${TITLES[approach]} was trained on what ${fitted.panel} wrote, and now runs with ${models?.panel}.`,
    isEmpty &&
      approach === 'mdagents' &&
      "MDAgents' examples are invented. `eval --examples` or `train` gives it real training stays instead.",
    isEmpty && approach === 'mdteamgpt' && `MDTeamGPT has no store of earlier cases. ${howToTrain(approach)}`,
  ].filter((warning) => typeof warning === 'string');
}

export async function pinBaseline(
  settings: BaselineOptions,
  host: Host,
  keep: Keep = keepNothing,
): Promise<BaselinePins> {
  const { approach } = settings;
  const fitted = await keep('fitted', () => pinFitted(host, approach), approachOf);
  const pins: Pins = { ...(await pinMethod(settings, host, keep)), fitted };
  const { network, entries } = fitted ?? {};
  if (network) {
    const pinWeights = (): Promise<string> => readWeights(configuredFolder(host, approach), network.digest);
    pins.weights = await keep('weights', pinWeights, approachOf);
  }
  if (approach === 'emerge') {
    const encoder = await keep('reportEncoder', () => requireEncoder(host, 'reportEncoder', approach), approachOf);
    if (encoder.id !== network?.encoder)
      throw new UsageError(`EMERGE was trained with another knowledge.reportEncoder than ${encoder.name}.`);
    pins.reportEncoder = encoder;
  }
  if (approach === 'mdteamgpt' && entries) {
    const pinEncoder = (): Promise<EncoderPin> => requireEncoder(host, 'encoder', approach);
    // A parent that had no store has no encoder to keep.
    pins.encoder = (await keep('encoder', pinEncoder, approachOf)) ?? (await pinEncoder());
  }
  return { ...pins, warnings: warningsOf(pins) };
}

export async function pinTraining(host: Host): Promise<BaselinePins> {
  // What only chooses stays must not make a stay's lesson another deliberation.
  const settings = { ...host.options<BaselineOptions>(BASELINE), exampleIds: [], storeSize: 2 };
  // An example is a stay as it stands, and no model has a part in it.
  if (settings.approach === 'mdagents') return { settings, catalogue: CATALOGUE, warnings: [] };
  return { ...(await pinMethod(settings, host, keepNothing)), warnings: [] };
}
