import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { UsageError, type Port } from '#engine';
import type { FileStore } from '#event-log';
import { rankCandidates, type GraphPin, type GraphRequest, type GraphResult } from '../../rules';
import type { UmlsSettings } from '../umls-settings';
import { GraphStore, UMLS } from './graph-store';
import type { Disease, KnowledgeGraph } from './knowledge-graph';
import { LocalGraph } from './local-graph';
import { UmlsClient, UmlsUnavailableError } from './umls-client';
import { UmlsGraph } from './umls-graph';

const GRAPHS_IN_MEMORY = 4;

/** The graph port. It answers from the graph that a request names, and never from another. */
export class Graphs implements Port<GraphRequest, GraphResult> {
  readonly store: GraphStore;
  private readonly client: UmlsClient;
  private readonly loaded = new LRUCache<string, LocalGraph>({ max: GRAPHS_IN_MEMORY });

  constructor(
    dataDir: string,
    private readonly umls: UmlsSettings,
    shared?: FileStore,
  ) {
    this.store = new GraphStore(join(dataDir, 'graphs'), shared);
    this.client = new UmlsClient(umls, join(dataDir, 'umls-cache'));
  }

  /** With no name: UMLS where it has a key, and otherwise the newest local graph. */
  async pin(chosen?: string): Promise<GraphPin> {
    const name = chosen ?? (this.umls.apiKey ? UMLS : await this.store.newest());
    if (name !== UMLS) return this.store.pin(name);
    if (!this.umls.apiKey)
      throw new UsageError('The graph "umls" needs a key. Set CONSILIUM_UMLS_API_KEY, or choose another graph.');
    return { source: 'umls', release: this.umls.release };
  }

  async perform(
    { graph, terms, limit }: GraphRequest,
    { signal }: { readonly signal: AbortSignal },
  ): Promise<GraphResult> {
    const source = await this.open(graph);
    const found = new Map<string, readonly Disease[]>();
    try {
      for (const term of terms) found.set(term, await source.diseasesOf(term, signal));
    } catch (error) {
      if (error instanceof UmlsUnavailableError && !signal.aborted) return { failed: error.message };
      throw error;
    }
    return { candidates: rankCandidates(found, limit) };
  }

  probeUmls(): Promise<void> {
    return new UmlsGraph(this.client, this.umls.release).probe();
  }

  close(): void {
    this.client.close();
  }

  private async open(pin: GraphPin): Promise<KnowledgeGraph> {
    if (pin.source === 'umls') return new UmlsGraph(this.client, pin.release);
    const graph = this.loaded.get(pin.digest) ?? new LocalGraph(await this.store.load(pin));
    this.loaded.set(pin.digest, graph);
    return graph;
  }
}
