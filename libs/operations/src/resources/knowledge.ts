import { join } from 'node:path';
import { messageOf, type Port } from '#engine';
import type { KnowledgeBase } from '#knowledge';
import type { CorpusPin, EmbedRequest, EmbedResult, EncoderPin, SearchRequest, SearchResult } from '#knowledge/pure';
import type { CheckResult } from '../check';
import { packageFile } from '../package-files';
import type { Platform } from '../platform';
import { defineResource, OUTAGE_SECONDS } from '../resource';
import { terminalProgress } from './terminal-progress';

/** Processors of different kinds round differently, by far less than this. */
const VECTOR_TOLERANCE = 1e-3;

export const knowledge = defineResource<KnowledgeBase>({
  async open(platform) {
    const { KnowledgeBase, openStore } = await import('#knowledge');
    const { knowledge: settings, dataDir } = platform.settings;
    return new KnowledgeBase({
      settings,
      store: await openStore(settings.elasticsearch, join(dataDir, 'knowledge')),
      starterFolder: packageFile('assets', 'corpus'),
      outageSeconds: OUTAGE_SECONDS[platform.mode],
      progress: platform.mode === 'command' ? await terminalProgress() : undefined,
    });
  },
  close: (base) => base.close(),
});

/** No names means every corpus. */
export async function pinCorpus(platform: Platform, names: readonly string[]): Promise<CorpusPin> {
  return (await platform.use(knowledge)).pin(names);
}

/** Undefined where the encoder is switched off or cannot be had. */
export async function pinReportEncoder(platform: Platform): Promise<EncoderPin | undefined> {
  const { models } = await platform.use(knowledge);
  return (await models.chooseEncoder(platform.settings.knowledge.reportEncoder)).pin;
}

type KnowledgeResult = SearchResult | EmbedResult;

/** Only an embedding is ever run again. */
function compare(recorded: KnowledgeResult, fresh: KnowledgeResult): string | undefined {
  const [was, is] = [(recorded as EmbedResult).vector, (fresh as EmbedResult).vector];
  const same =
    was.length === is.length && was.every((value, index) => Math.abs(value - is[index]!) <= VECTOR_TOLERANCE);
  return same ? undefined : `the embedding differs by more than ${VECTOR_TOLERANCE}`;
}

/** Performs `search` and `embed`. */
export async function port(platform: Platform): Promise<Port<SearchRequest | EmbedRequest, KnowledgeResult>> {
  const base = await platform.use(knowledge);
  return {
    async perform(request, { signal }) {
      if (request.kind === 'search') return { passages: await base.search(request.attachment, request, signal) };
      const vector = await base.embed(request.attachment, request.text);
      return { vector: Array.from(vector, (value) => Number(value.toFixed(6))) };
    },
    compare,
  };
}

export async function check(platform: Platform): Promise<CheckResult[]> {
  const settings = platform.settings.knowledge;
  const attempt = async (
    name: string,
    fix: string,
    test: (base: KnowledgeBase) => Promise<string>,
  ): Promise<CheckResult> => {
    try {
      return { name, ok: true, detail: await test(await platform.use(knowledge)) };
    } catch (error) {
      return { name, ok: false, detail: messageOf(error), fix };
    }
  };
  const modelFix = (key: string): string =>
    `Allow the download or set knowledge.hubUrl to a mirror, or set knowledge.${key} to a folder, or to none.`;
  const encoder = (name: string, key: 'encoder' | 'reportEncoder'): Promise<CheckResult> =>
    attempt(name, modelFix(key), async (base) => {
      const { pin, problem } = await base.models.chooseEncoder(settings[key]);
      if (problem) throw new Error(problem);
      return pin ? `${pin.name}, ${(await base.embed(pin, 'check')).length} dimensions` : 'switched off';
    });

  const storeFix = settings.elasticsearch.url
    ? 'Start the server, or correct CONSILIUM_ELASTICSEARCH_URL and its credentials.'
    : 'Make the data folder writable.';
  const store = await attempt('search', storeFix, (base) => base.store.describe());
  const results = [store, await encoder('encoder', 'encoder')];
  if (settings.reportEncoder !== settings.encoder) results.push(await encoder('report encoder', 'reportEncoder'));
  if (settings.reranker !== 'none') {
    const reranker = await attempt('reranker', modelFix('reranker'), async ({ models }) => {
      const { pin, problem } = await models.chooseReranker();
      if (!pin) throw new Error(problem);
      await (await models.reranker(pin)).score('check', { title: '', text: 'check' });
      return pin.model;
    });
    results.push(reranker);
  }
  if (!store.ok) return results;
  const corpora = await attempt('corpora', 'See: consilium corpus list', async (base) => {
    const pin = await base.pin([]);
    await base.search(pin, { query: 'check', limit: 1 });
    return [`${pin.corpora.map(({ name }) => name).join(', ')}, searched by ${pin.method}.`, ...pin.warnings].join(' ');
  });
  return [...results, corpora];
}
