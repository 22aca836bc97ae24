import type { Client, estypes } from '@elastic/elasticsearch';
import type { CorpusVersion, Passage } from '../pure';
import { innerProduct } from '../vectors';
import {
  type CorpusStore,
  type CorpusSummary,
  type EmbedPassages,
  type Manifest,
  MissingVectorsError,
  MissingVersionError,
  type SearchScope,
  type StoredPassage,
  toPassage,
  VECTOR_BATCH,
} from './corpus-store';
import { Catalogue } from './elasticsearch-catalogue';
import { connect, type ElasticsearchSettings, errorType, explain } from './elasticsearch-client';
import {
  type IndexedPassage,
  packVector,
  TEXT_ONLY,
  unpackVector,
  UNREAD_FIELDS,
  VersionIndex,
} from './elasticsearch-index';

/** How many passages kNN considers, or how many BM25 hands to the client where the server has no kNN. */
const CANDIDATES = 300;

interface Hit {
  readonly corpus: CorpusVersion;
  readonly passage: IndexedPassage;
  readonly score: number;
}

function tagFilter(tags: readonly string[]): estypes.QueryDslQueryContainer[] {
  if (tags.length === 0) return [];
  const untagged = { bool: { must_not: { exists: { field: 'tags' } } } };
  return [{ bool: { should: [{ terms: { tags: [...tags] } }, untagged], minimum_should_match: 1 } }];
}

/** One index for each corpus version, with an alias on the current one. Pinned searches name their version's index. */
export class ElasticsearchStore implements CorpusStore {
  private readonly client: Client;
  private readonly catalogue: Catalogue;
  private readonly indices = new Map<string, VersionIndex>();

  constructor(private readonly settings: ElasticsearchSettings) {
    this.client = connect(settings);
    this.catalogue = new Catalogue(this.client, settings.indexPrefix);
  }

  list(): Promise<CorpusSummary[]> {
    return this.explained([], () => this.catalogue.list());
  }

  manifest(corpus: CorpusVersion): Promise<Manifest | undefined> {
    return this.explained([], () => this.catalogue.manifest(corpus));
  }

  write(manifest: Manifest, added: readonly StoredPassage[], base?: Manifest): Promise<void> {
    return this.explained(base ? [base] : [], async () => {
      const index = this.index(manifest);
      if ((await this.catalogue.manifest(manifest)) && (await index.holds(manifest.passages))) return;
      await index.create(this.settings.knn ? manifest.encoder?.dimensions : undefined);
      const listed = new Set(manifest.files.map(({ key }) => key));
      const sameEncoder = base?.encoder?.id === manifest.encoder?.id;
      for await (const page of base ? this.index(base).scan({ match_all: {} }) : []) {
        await index.put(page.filter(({ file, packed }) => listed.has(file) && (sameEncoder || !packed)));
      }
      await index.put(added);
      await index.refresh();
      // Last, so that a version whose writing was interrupted is never seen.
      await this.catalogue.record(manifest);
    });
  }

  swap(name: string, expected: string | undefined, next: CorpusSummary | undefined): Promise<boolean> {
    return this.explained([], async () => {
      if (!(await this.catalogue.swap(name, expected, next))) return false;
      const alias = `${this.settings.indexPrefix}.${name}`;
      const actions: estypes.IndicesUpdateAliasesAction[] = [
        { remove: { index: `${alias}.*`, alias, must_exist: false } },
        ...(next ? [{ add: { index: this.index(next).name, alias } }] : []),
      ];
      await this.client.indices.updateAliases({ actions }, { ignore: [404] });
      return true;
    });
  }

  countVectors(corpus: CorpusSummary): Promise<number> {
    return this.explained([corpus], () => this.index(corpus).countVectors());
  }

  fillVectors(corpus: CorpusSummary, embed: EmbedPassages): Promise<void> {
    return this.explained([corpus], async () => {
      const index = this.index(corpus);
      for await (const page of index.scan(TEXT_ONLY)) {
        const missing = (await index.withVectors(page)).filter(({ packed }) => !packed);
        for (let start = 0; start < missing.length; start += VECTOR_BATCH) {
          const batch = missing.slice(start, start + VECTOR_BATCH);
          const vectors = await embed(batch);
          await index.put(batch.map((passage, row) => ({ ...passage, packed: packVector(vectors[row]!) })));
        }
      }
      await index.refresh();
    });
  }

  searchKeywords({ corpora, terms, tags, limit }: SearchScope): Promise<Passage[]> {
    return this.explained(corpora, async () => {
      const hits = await this.search(corpora, {
        query: { bool: { must: { match: { terms: terms.join(' ') } }, filter: tagFilter(tags) } },
        sort: ['_score', 'id'],
        size: limit,
      });
      return hits.map(({ corpus, passage, score }) => toPassage(passage, corpus.name, score));
    });
  }

  searchVectors(scope: SearchScope, vector: Float32Array): Promise<Passage[]> {
    return this.explained(scope.corpora, async () => {
      const knn = await Promise.all(scope.corpora.map((corpus) => this.index(corpus).hasKnn()));
      const hits = await (knn.every(Boolean) ? this.nearest(scope, vector) : this.keywordCandidates(scope));
      // Scored here, so that both back ends give a passage the very same number.
      return hits.map(({ corpus, passage }) => {
        if (!passage.packed) throw new MissingVectorsError(corpus);
        return toPassage(passage, corpus.name, innerProduct(vector, unpackVector(passage.packed)));
      });
    });
  }

  prune(name: string): Promise<number> {
    return this.explained([], async () => {
      const current = (await this.catalogue.list()).find((corpus) => corpus.name === name);
      const found = await this.client.indices.get({ index: `${this.settings.indexPrefix}.${name}.*` });
      const older = Object.keys(found)
        .map((index) => ({ name, version: index.split('.').at(-1)! }))
        .filter(({ version }) => version !== current?.version);
      for (const corpus of older) {
        await this.catalogue.forget(corpus);
        await this.client.indices.delete({ index: this.index(corpus).name });
      }
      return older.length;
    });
  }

  describe(): Promise<string> {
    return this.explained([], async () => {
      // A search needs no privilege beyond those of daily use, as asking for the server's version would.
      await this.catalogue.list();
      return `Elasticsearch at ${new URL(this.settings.url).host}, indices ${this.settings.indexPrefix}*`;
    });
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private index({ name, version }: CorpusVersion): VersionIndex {
    const indexName = `${this.settings.indexPrefix}.${name}.${version}`;
    const index = this.indices.get(indexName) ?? new VersionIndex(this.client, indexName);
    this.indices.set(indexName, index);
    return index;
  }

  private nearest({ corpora, tags, limit }: SearchScope, vector: Float32Array): Promise<Hit[]> {
    const knn = { field: 'vector', query_vector: [...vector], k: limit, filter: tagFilter(tags) };
    return this.search(corpora, { size: limit, knn: { ...knn, num_candidates: Math.max(CANDIDATES, limit) } });
  }

  /** The best keyword matches, and other passages to make up the number, each with its vector. */
  private async keywordCandidates({ corpora, terms, tags, limit }: SearchScope): Promise<Hit[]> {
    const hits = await this.search(corpora, {
      query: { bool: { should: { match: { terms: terms.join(' ') } }, filter: [TEXT_ONLY, ...tagFilter(tags)] } },
      sort: ['_score', 'id'],
      size: Math.max(CANDIDATES, limit),
    });
    const ofCorpus = async (corpus: CorpusVersion): Promise<Hit[]> => {
      const passages = hits.filter((hit) => hit.corpus === corpus).map(({ passage }) => passage);
      return (await this.index(corpus).withVectors(passages)).map((passage) => ({ corpus, passage, score: 0 }));
    };
    return (await Promise.all(corpora.map(ofCorpus))).flat();
  }

  private async search(corpora: readonly CorpusVersion[], request: estypes.SearchRequest): Promise<Hit[]> {
    const byIndex = new Map(corpora.map((corpus) => [this.index(corpus).name, corpus]));
    const { hits } = await this.client.search<IndexedPassage>({
      ...request,
      index: [...byIndex.keys()],
      allow_partial_search_results: false,
      _source_excludes: UNREAD_FIELDS,
      track_total_hits: false,
      // A term's rarity is then counted over all the corpora together.
      ...(corpora.length > 1 && !request.knn && { search_type: 'dfs_query_then_fetch' }),
    });
    return hits.hits.map((hit) => ({
      corpus: byIndex.get(hit._index)!,
      passage: hit._source!,
      score: hit._score ?? 0,
    }));
  }

  private async explained<T>(corpora: readonly CorpusVersion[], work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const isGone = (corpus: CorpusVersion): boolean => (error as Error).message.includes(this.index(corpus).name);
      const gone = errorType(error) === 'index_not_found_exception' && corpora.find(isGone);
      throw gone ? new MissingVersionError(gone) : explain(error, this.settings.url);
    }
  }
}
