import { Memo } from '#engine';
import { shortDigest } from '../digest';
import type { Models } from '../models/models';
import type { CorpusPin, Passage, SearchQuery } from '../pure';
import type { CorpusStore } from '../stores/corpus-store';
import { best, fuseRankings } from './ranking';
import { queryTerms } from './terms';

/** How far down each ranking fusion looks. */
const FUSION_DEPTH = 50;

/** Runs one pinned search, in the same way on every store. */
export class Searcher {
  // A pinned corpus never changes, so a result stays right for ever.
  private readonly results = new Memo<readonly Passage[]>(2_000);
  private readonly queryVectors = new Memo<Float32Array>(10_000);

  constructor(
    private readonly store: CorpusStore,
    private readonly models: Models,
  ) {}

  search(pin: CorpusPin, { query, limit, tags = [] }: SearchQuery): Promise<readonly Passage[]> {
    const { corpora, method, encoder, reranker } = pin;
    const key = shortDigest([corpora, method, encoder?.id ?? null, reranker ?? null, query, limit, tags], 32);
    return this.results.get(key, async () => {
      if (corpora.length === 0 || !query.trim()) return [];
      const found = await this.retrieve(pin, { query, tags, limit: Math.max(limit, reranker?.depth ?? 0) });
      const ranked = reranker ? best(await this.rerank(reranker, query, found), limit) : found;
      return ranked.map((passage) => ({ ...passage, score: Number(passage.score.toPrecision(6)) }));
    });
  }

  private async retrieve(pin: CorpusPin, { query, limit, tags }: Required<SearchQuery>): Promise<Passage[]> {
    const { corpora, method, encoder } = pin;
    const scope = { corpora, tags, terms: queryTerms(query), limit: Math.max(limit, FUSION_DEPTH) };
    const byKeyword = async (): Promise<Passage[]> => best(await this.store.searchKeywords(scope), scope.limit);
    if (method === 'bm25' || !encoder) return (await byKeyword()).slice(0, limit);

    const byVector = async (): Promise<Passage[]> => {
      const vector = await this.queryVectors.get(shortDigest([encoder.id, query], 32), async () =>
        (await this.models.encoder(encoder)).query(query),
      );
      return best(await this.store.searchVectors(scope, vector), scope.limit);
    };
    if (method === 'dense') return (await byVector()).slice(0, limit);
    return fuseRankings(...(await Promise.all([byVector(), byKeyword()])), limit);
  }

  private async rerank(
    pin: NonNullable<CorpusPin['reranker']>,
    query: string,
    passages: readonly Passage[],
  ): Promise<Passage[]> {
    const reranker = await this.models.reranker(pin);
    return Promise.all(passages.map(async (passage) => ({ ...passage, score: await reranker.score(query, passage) })));
  }
}
