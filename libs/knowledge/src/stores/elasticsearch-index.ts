import type { Client, estypes } from '@elastic/elasticsearch';
import { ConsiliumError } from '#engine';
import { passageTerms } from '../search/terms';
import { alignedCopy, toBytes } from '../vectors';
import { INDEX_FORMAT, type StoredPassage, StoreUnavailableError } from './corpus-store';
import { createIndex, errorType, PASSING_STATUSES } from './elasticsearch-client';

/** Indexed, and never read back. */
export const UNREAD_FIELDS = ['terms', 'vector'];

export interface IndexedPassage extends StoredPassage {
  /** The vector's own bytes in base64: exact, small, and readable from a server that has no vector type. */
  readonly packed?: string;
}

export const packVector = (vector: Float32Array): string => toBytes(vector).toString('base64');
export const unpackVector = (packed: string): Float32Array =>
  new Float32Array(alignedCopy(Buffer.from(packed, 'base64')));

export const TEXT_ONLY = { term: { embedded: false } };

const BULK_SIZE = 500;

function mappings(dimensions: number | undefined): estypes.MappingTypeMapping {
  const properties: Record<string, estypes.MappingProperty> = {
    id: { type: 'keyword' },
    file: { type: 'keyword' },
    tags: { type: 'keyword' },
    // The client has already stemmed these, so the server needs no analysis module.
    terms: { type: 'text', analyzer: 'whitespace', index_options: 'freqs' },
    embedded: { type: 'boolean' },
  };
  if (dimensions) {
    const index_options = { type: 'hnsw' } as const;
    properties.vector = { type: 'dense_vector', dims: dimensions, similarity: 'max_inner_product', index_options };
  }
  return { dynamic: false, _meta: { format: INDEX_FORMAT }, _source: { excludes: UNREAD_FIELDS }, properties };
}

const documentId = ({ file, id }: StoredPassage, embedded: boolean): string => `${file}.${id}${embedded ? '.v' : ''}`;

/**
 * The index of one corpus version. A passage has one document for its terms, and later a second for its
 * vector. Updating the first would skew BM25, whose statistics count replaced documents until a merge.
 */
export class VersionIndex {
  private knn?: boolean;

  constructor(
    private readonly client: Client,
    readonly name: string,
  ) {}

  /** Leaves out the vector field on a server that has no such type. */
  async create(dimensions: number | undefined): Promise<void> {
    try {
      await createIndex(this.client, this.name, mappings(dimensions));
    } catch (error) {
      if (errorType(error) === 'mapper_parsing_exception' && dimensions) return this.create(undefined);
      throw error;
    }
  }

  async hasKnn(): Promise<boolean> {
    if (this.knn === undefined) {
      const found = await this.client.indices.getMapping({ index: this.name });
      this.knn = found[this.name]?.mappings.properties?.vector !== undefined;
    }
    return this.knn;
  }

  /** Stores the vector of each passage that has one, and else its terms. What is already there is left alone. */
  async put(passages: readonly IndexedPassage[]): Promise<void> {
    const knn = await this.hasKnn();
    const documentOf = ({ packed, ...passage }: IndexedPassage): object =>
      packed === undefined
        ? { ...passage, embedded: false, terms: passageTerms(passage).join(' ') }
        : { ...passage, embedded: true, packed, vector: knn ? [...unpackVector(packed)] : undefined };
    for (let start = 0; start < passages.length; start += BULK_SIZE) {
      const operations = passages
        .slice(start, start + BULK_SIZE)
        .flatMap((passage) => [
          { create: { _id: documentId(passage, passage.packed !== undefined) } },
          documentOf(passage),
        ]);
      const { items } = await this.client.bulk({ index: this.name, operations });
      const failed = items.map((item) => item.create).find((item) => item?.error && item.status !== 409);
      if (!failed) continue;
      const message = `Elasticsearch refused a passage: ${failed.error?.type}: ${failed.error?.reason}`;
      throw PASSING_STATUSES.has(failed.status) ? new StoreUnavailableError(message) : new ConsiliumError(message);
    }
  }

  /** The same passages, with the vectors of those that have one. */
  async withVectors(passages: readonly StoredPassage[]): Promise<IndexedPassage[]> {
    if (passages.length === 0) return [];
    const ids = passages.map((passage) => documentId(passage, true));
    const { docs } = await this.client.mget<IndexedPassage>({ index: this.name, ids, _source_includes: ['packed'] });
    return docs.map((found, row) => {
      if ('error' in found)
        throw new StoreUnavailableError(`Elasticsearch could not read a vector: ${found.error.type}`);
      return { ...passages[row]!, packed: found._source?.packed };
    });
  }

  /** False for an index that was deleted, or is only partly written. */
  async holds(passages: number): Promise<boolean> {
    const { count } = await this.client.count({ index: this.name, query: TEXT_ONLY, ignore_unavailable: true });
    return count === passages;
  }

  async countVectors(): Promise<number> {
    return (await this.client.count({ index: this.name, query: { term: { embedded: true } } })).count;
  }

  async *scan(query: estypes.QueryDslQueryContainer): AsyncIterable<IndexedPassage[]> {
    await this.refresh();
    let after: estypes.SortResults | undefined;
    for (;;) {
      const { hits } = await this.client.search<IndexedPassage>({
        index: this.name,
        allow_partial_search_results: false,
        query,
        _source_excludes: UNREAD_FIELDS,
        size: BULK_SIZE,
        sort: ['file', 'id', 'embedded'],
        search_after: after,
      });
      if (hits.hits.length === 0) return;
      yield hits.hits.map((hit) => hit._source!);
      after = hits.hits.at(-1)?.sort;
    }
  }

  async refresh(): Promise<void> {
    await this.client.indices.refresh({ index: this.name });
  }
}
