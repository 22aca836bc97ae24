import { backOff } from 'exponential-backoff';
import { Memo, UsageError } from '#engine';
import { CorpusEditor, refuseOtherEncoder } from './corpus-editor';
import { shortDigest } from './digest';
import { encoderName } from './models/choose-encoder';
import { Models } from './models/models';
import { noProgress, type Progress } from './progress';
import {
  type CorpusPin,
  type EncoderPin,
  type KnowledgeSettings,
  type Passage,
  type SearchQuery,
  STARTER_CORPUS,
} from './pure';
import { Searcher } from './search/searcher';
import { StarterCorpus } from './starter-corpus';
import {
  type CorpusStore,
  type CorpusSummary,
  MissingVersionError,
  StoreUnavailableError,
} from './stores/corpus-store';

export interface KnowledgeOptions {
  readonly settings: KnowledgeSettings;
  readonly store: CorpusStore;
  readonly starterFolder: string;
  /** How long a search waits for a store that is down. */
  readonly outageSeconds?: number;
  /** Told after each search, and each attempt at one that finds the store down. */
  readonly onSearch?: (isAnswered: boolean) => void;
  readonly progress?: Progress;
}

/** Someone is waiting for a pin, so it gives up sooner than a search does. */
const PIN_OUTAGE_SECONDS = 10;

function throughOutage<T>(seconds: number, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  const retry = (error: unknown): boolean => {
    signal?.throwIfAborted();
    return error instanceof StoreUnavailableError && Date.now() < deadline;
  };
  return backOff(work, { startingDelay: 250, maxDelay: 2000, numOfAttempts: Infinity, retry });
}

/** Named corpora, their search, and the text encoders. */
export class KnowledgeBase {
  readonly store: CorpusStore;
  readonly models: Models;
  readonly editor: CorpusEditor;
  private readonly settings: KnowledgeSettings;
  private readonly outageSeconds: number;
  private readonly onSearch: KnowledgeOptions['onSearch'];
  private readonly starter: StarterCorpus;
  private readonly searcher: Searcher;
  private readonly textVectors = new Memo<Float32Array>(2_000);
  private readonly fullyEmbedded = new Set<string>();
  private readonly lastPins = new Map<string, CorpusPin>();

  constructor({
    settings,
    store,
    starterFolder,
    outageSeconds = 0,
    onSearch,
    progress = noProgress,
  }: KnowledgeOptions) {
    this.settings = settings;
    this.store = store;
    this.outageSeconds = outageSeconds;
    this.onSearch = onSearch;
    this.models = new Models(settings, progress);
    this.editor = new CorpusEditor(store, this.models, settings, progress);
    this.starter = new StarterCorpus(starterFolder, store, this.models, progress);
    this.searcher = new Searcher(store, this.models);
  }

  /** The current versions of the named corpora (of all, if none is named), and how they can be searched now. */
  pin(names: readonly string[]): Promise<CorpusPin> {
    return throughOutage(Math.min(this.outageSeconds, PIN_OUTAGE_SECONDS), async () => {
      const key = names.toSorted().join();
      try {
        const pin = await this.pinNow(names);
        this.lastPins.set(key, pin);
        return pin;
      } catch (error) {
        // Cases can be accepted during an outage, since the versions seen last stay searchable.
        if (error instanceof StoreUnavailableError && this.lastPins.has(key)) return this.lastPins.get(key)!;
        throw error;
      }
    });
  }

  async search(pin: CorpusPin, query: SearchQuery, signal?: AbortSignal): Promise<readonly Passage[]> {
    const attempt = async (): Promise<readonly Passage[]> => {
      try {
        return await this.searcher.search(pin, query);
      } catch (error) {
        if (error instanceof StoreUnavailableError) this.onSearch?.(false);
        if (!(error instanceof MissingVersionError && (await this.restoreStarter(pin)))) throw error;
        return this.searcher.search(pin, query);
      }
    };
    const passages = await throughOutage(this.outageSeconds, attempt, signal);
    this.onSearch?.(true);
    return passages;
  }

  /** A text's vector, as the encoder gives it for a passage. */
  embed(pin: EncoderPin, text: string): Promise<Float32Array> {
    return this.textVectors.get(shortDigest([pin.id, text], 32), async () =>
      (await this.models.encoder(pin)).passage({ title: '', text }),
    );
  }

  /** The starter corpus, then the others by name. */
  async list(): Promise<CorpusSummary[]> {
    const stored = await this.store.list();
    const starter = stored.find(({ name }) => name === STARTER_CORPUS) ?? (await this.starter.ensure(undefined));
    return [starter, ...stored.filter(({ name }) => name !== STARTER_CORPUS)];
  }

  async close(): Promise<void> {
    this.models.close();
    await this.store.close();
  }

  private async pinNow(names: readonly string[]): Promise<CorpusPin> {
    const added = (await this.store.list()).filter(({ name }) => name !== STARTER_CORPUS);
    const known = [STARTER_CORPUS, ...added.map(({ name }) => name)];
    const unknown = names.find((name) => !known.includes(name));
    if (unknown) throw new UsageError(`There is no corpus named ${unknown}. The corpora are: ${known.join(', ')}`);
    const isChosen = (name: string): boolean => names.length === 0 || names.includes(name);
    const chosen = added.filter(({ name }) => isChosen(name));

    const warnings: string[] = [];
    const encoder = await this.usableEncoder(chosen, warnings);
    if (isChosen(STARTER_CORPUS)) chosen.unshift(await this.starter.ensure(encoder));
    const { pin: reranker, problem } = await this.models.chooseReranker();
    if (problem) warnings.push(`Passages are not reranked: the reranker is unavailable (see consilium check).`);
    return {
      corpora: chosen.map(({ name, version }) => ({ name, version })),
      method: encoder ? this.settings.method : 'bm25',
      ...(encoder && { encoder }),
      ...(reranker && { reranker: { ...reranker, depth: this.settings.rerankDepth } }),
      warnings,
    };
  }

  /** A warning is pinned, so it must not hold a cause that changes from run to run. */
  private async usableEncoder(corpora: readonly CorpusSummary[], warnings: string[]): Promise<EncoderPin | undefined> {
    if (this.settings.method === 'bm25') return undefined;
    const keywordsOnly = (why: string): undefined => void warnings.push(`Search is by keyword (BM25) alone: ${why}.`);
    const { pin, problem } = await this.models.chooseEncoder(this.settings.encoder);
    if (problem) {
      return keywordsOnly(`the encoder ${encoderName(this.settings.encoder)} is unavailable (see consilium check)`);
    }
    if (!pin) return undefined;
    for (const corpus of corpora) refuseOtherEncoder(corpus, pin);
    for (const corpus of corpora) {
      if (this.fullyEmbedded.has(corpus.version)) continue;
      if ((await this.store.countVectors(corpus)) < corpus.passages) {
        return keywordsOnly(`corpus ${corpus.name} does not have all its vectors yet (see consilium corpus list)`);
      }
      this.fullyEmbedded.add(corpus.version);
    }
    return pin;
  }

  /** The starter corpus is rebuilt only if this release's notes are the very ones that were pinned. */
  private async restoreStarter({ corpora, encoder }: CorpusPin): Promise<boolean> {
    const pinned = corpora.find(({ name }) => name === STARTER_CORPUS);
    if (pinned?.version !== (await this.starter.version(encoder))) return false;
    this.starter.forget(encoder);
    await this.starter.ensure(encoder);
    return true;
  }
}
