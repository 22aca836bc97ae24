import { join } from 'node:path';
import { messageOf, type Port } from '#engine';
import type { KnowledgeBase } from '#knowledge';
import type { CorpusPin, EmbedRequest, EmbedResult, EncoderPin, SearchRequest, SearchResult } from '#knowledge/pure';
import { defineResource, type Host } from '../host';
import { packageFile } from '../package-files';
import { outageNotes, SEARCH_SERVER } from '../runtime/delays';
import { OUTAGE_SECONDS } from '../runtime/outages';
import type { CheckResult } from '../workflows/registration';
import { terminalProgress } from './terminal-progress';

/** Processors of different kinds round differently, by far less than this. */
const VECTOR_TOLERANCE = 1e-3;
const VECTOR_DECIMALS = 6;

export const knowledge = defineResource<KnowledgeBase>({
  async open(host) {
    const { KnowledgeBase, openStore } = await import('#knowledge');
    const { knowledge: settings, dataDir } = host.settings;
    const note = host.mode === 'service' ? outageNotes(host) : undefined;
    return new KnowledgeBase({
      settings,
      store: await openStore(settings.elasticsearch, join(dataDir, 'knowledge')),
      starterFolder: packageFile('assets', 'corpus'),
      outageSeconds: OUTAGE_SECONDS[host.mode],
      onSearch: (isAnswered) => note?.(SEARCH_SERVER, isAnswered ? undefined : 'The search server is unreachable.'),
      progress: host.mode === 'command' ? await terminalProgress() : undefined,
    });
  },
  close: (base) => base.close(),
});

/** No names means every corpus. */
export async function pinCorpus(host: Host, names: readonly string[]): Promise<CorpusPin> {
  return (await host.use(knowledge)).pin(names);
}

/** Undefined where the encoder is switched off or cannot be had. */
export async function pinReportEncoder(host: Host): Promise<EncoderPin | undefined> {
  const { models } = await host.use(knowledge);
  return (await models.chooseEncoder(host.settings.knowledge.reportEncoder)).pin;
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
export async function port(host: Host): Promise<Port<SearchRequest | EmbedRequest, KnowledgeResult>> {
  const base = await host.use(knowledge);
  return {
    async perform(request, { signal }) {
      if (request.kind === 'search') return { passages: await base.search(request.attachment, request, signal) };
      const vector = await base.embed(request.attachment, request.text);
      const scale = 10 ** (request.decimals ?? VECTOR_DECIMALS);
      return { vector: Array.from(vector, (it) => Math.round(Number(it.toFixed(VECTOR_DECIMALS)) * scale) / scale) };
    },
    compare,
  };
}

export async function check(host: Host): Promise<CheckResult[]> {
  const settings = host.settings.knowledge;
  const attempt = async (
    name: string,
    fix: string,
    test: (base: KnowledgeBase) => Promise<string>,
  ): Promise<CheckResult> => {
    try {
      return { name, ok: true, detail: await test(await host.use(knowledge)) };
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
