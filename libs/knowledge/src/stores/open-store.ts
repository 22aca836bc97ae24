import type { KnowledgeSettings } from '../pure';
import type { CorpusStore } from './corpus-store';
import { EmbeddedStore } from './embedded-store';

/** Elasticsearch where its address is set, and else files in `folder`. */
export async function openStore(settings: KnowledgeSettings['elasticsearch'], folder: string): Promise<CorpusStore> {
  if (settings.url === undefined) return new EmbeddedStore(folder);
  const { ElasticsearchStore } = await import('./elasticsearch-store.js');
  return new ElasticsearchStore({ ...settings, url: settings.url });
}
