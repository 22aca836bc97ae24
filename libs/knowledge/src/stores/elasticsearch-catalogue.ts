import type { Client } from '@elastic/elasticsearch';
import type { CorpusVersion } from '../pure';
import { checkFormat, type CorpusSummary, type Manifest } from './corpus-store';
import { createIndex, errorType } from './elasticsearch-client';

interface Entry {
  readonly kind: 'head' | 'version';
  readonly name: string;
  readonly current?: CorpusSummary;
  readonly manifest?: Manifest;
}

/** One small index that holds each version's manifest, and says which version of each corpus is current. */
export class Catalogue {
  private readonly index: string;

  constructor(
    private readonly client: Client,
    prefix: string,
  ) {
    this.index = `${prefix}-corpora`;
  }

  async list(): Promise<CorpusSummary[]> {
    const { hits } = await this.client.search<Entry>({
      index: this.index,
      ignore_unavailable: true,
      allow_partial_search_results: false,
      query: { term: { kind: 'head' } },
      sort: [{ name: { order: 'asc', unmapped_type: 'keyword' } }],
      size: 10_000,
    });
    return hits.hits.flatMap(({ _source }) => (_source?.current ? [checkFormat(_source.current, this.index)] : []));
  }

  async manifest({ name, version }: CorpusVersion): Promise<Manifest | undefined> {
    const { _source } = await this.client.get<Entry>(
      { index: this.index, id: `${name}.${version}` },
      { ignore: [404] },
    );
    return _source?.manifest && checkFormat(_source.manifest, this.index);
  }

  async record(manifest: Manifest): Promise<void> {
    await this.create();
    const document: Entry = { kind: 'version', name: manifest.name, manifest };
    await this.client.index({ index: this.index, id: `${manifest.name}.${manifest.version}`, document });
  }

  async forget({ name, version }: CorpusVersion): Promise<void> {
    await this.client.delete({ index: this.index, id: `${name}.${version}` }, { ignore: [404] });
  }

  async swap(name: string, expected: string | undefined, current: CorpusSummary | undefined): Promise<boolean> {
    const head = await this.client.get<Entry>({ index: this.index, id: name }, { ignore: [404] });
    if (head._source?.current?.version !== expected) return false;
    const document: Entry = { kind: 'head', name, current };
    const guard = head.found
      ? { if_seq_no: head._seq_no, if_primary_term: head._primary_term }
      : { op_type: 'create' as const };
    try {
      await this.client.index({ index: this.index, id: name, document, refresh: true, ...guard });
      return true;
    } catch (error) {
      if (errorType(error) === 'version_conflict_engine_exception') return false;
      throw error;
    }
  }

  private async create(): Promise<void> {
    const properties = { kind: { type: 'keyword' }, name: { type: 'keyword' } } as const;
    await createIndex(this.client, this.index, { dynamic: false, properties });
  }
}
