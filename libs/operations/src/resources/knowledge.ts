import { join } from 'node:path';
import { messageOf, type Port, printable } from '#engine';
import type { KnowledgeBase, Progress } from '#knowledge';
import type { CorpusPin, EmbedRequest, EmbedResult, EncoderPin, SearchRequest, SearchResult } from '#knowledge/pure';
import type { CheckResult } from '../check';
import { packageFile } from '../package-files';
import type { Platform } from '../platform';
import { defineResource, OUTAGE_SECONDS } from '../resource';

/** Processors of different kinds round differently, by far less than this. */
const VECTOR_TOLERANCE = 1e-3;
const PLAIN_PROGRESS_MS = 30_000;

/** A bar on a terminal. Elsewhere, a line every half minute, so that short tasks stay silent. */
async function terminalProgress(): Promise<Progress> {
  const { SingleBar } = await import('cli-progress');
  return (label, total) => {
    const title = printable(label);
    if (process.stderr.isTTY) {
      const format = total ? `${title} {bar} {value}/{total}, {eta_formatted} left` : `${title}: {value}`;
      const bar = new SingleBar({
        format,
        stream: process.stderr,
        clearOnComplete: true,
        etaBuffer: 200,
        linewrap: true,
      });
      bar.start(total ?? 0, 0);
      return bar;
    }
    let shownAt = Date.now();
    const update = (done: number): void => {
      if (Date.now() - shownAt < PLAIN_PROGRESS_MS) return;
      shownAt = Date.now();
      process.stderr.write(`${title}: ${done}${total ? ` of ${total}` : ''}\n`);
    };
    return { update, stop: () => undefined };
  };
}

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

function compare(recorded: KnowledgeResult, fresh: KnowledgeResult): string | undefined {
  if ('vector' in recorded && 'vector' in fresh) {
    const same = (value: number, index: number): boolean => Math.abs(value - fresh.vector[index]!) <= VECTOR_TOLERANCE;
    return recorded.vector.length === fresh.vector.length && recorded.vector.every(same)
      ? undefined
      : `the embedding differs by more than ${VECTOR_TOLERANCE}`;
  }
  const [was, is] = [recorded, fresh].map((result) => ('passages' in result ? result.passages : []));
  const [before, now] = [was!, is!].map((passages) => passages.map(({ id }) => id).join(', '));
  if (before !== now) return `the search found passages [${before}], and now finds [${now}]`;
  const altered = was!.find(({ text }, index) => text !== is![index]!.text);
  return altered && `the text of passage ${altered.id} differs from the corpus`;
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
