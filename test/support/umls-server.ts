import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export const UMLS_KEY = 'test-umls-key';

/** Links in answers name the real host, as a proxy's would. A client must read them and not follow them. */
const LINKS = 'https://uts-ws.invalid/rest';

export interface Concept {
  ui: string;
  name: string;
  type: string;
  /** Source codes as `SAB/code`, and atom ids. */
  codes?: string[];
  relations?: { source: string; label?: string; to: string; name?: string }[];
}

/** The search, concept, atom and relations endpoints of the UMLS REST API, after its documentation. */
export async function startUmls(concepts: Concept[]) {
  const requests: URL[] = [];
  const script: { status?: (url: URL) => number | undefined } = {};

  function search(query: URLSearchParams) {
    const text = query.get('string')!.toLowerCase();
    const found = concepts.filter(({ name, codes }) => {
      if (query.get('inputType') === 'sourceUi') return codes?.includes(`${query.get('sabs')}/${query.get('string')}`);
      if (query.get('searchType') === 'exact') return name.toLowerCase() === text;
      return text.split(' ').every((word) => name.toLowerCase().split(' ').includes(word));
    });
    const results = found.map(({ ui, name }) => ({
      ui,
      name,
      rootSource: 'MTH',
      uri: `${LINKS}/content/2025AB/CUI/${ui}`,
    }));
    // The API has written "nothing found" in both ways.
    const nothing = query.get('searchType') === 'exact' ? [{ ui: 'NONE', name: 'NO RESULTS' }] : [];
    return {
      pageSize: 25,
      pageNumber: 1,
      result: { classType: 'searchResults', results: found.length > 0 ? results : nothing },
    };
  }

  function relations({ name, relations = [] }: Concept, query: URLSearchParams) {
    const [pageSize, pageNumber] = [Number(query.get('pageSize') ?? 25), Number(query.get('pageNumber') ?? 1)];
    const result = relations.slice((pageNumber - 1) * pageSize, pageNumber * pageSize).map((relation) => ({
      classType: 'AtomClusterRelation',
      rootSource: relation.source,
      relationLabel: 'RO',
      additionalRelationLabel: relation.label ?? '',
      relatedFromIdName: name,
      relatedId: `${LINKS}/content/2025AB/${relation.to}`,
      relatedIdName: relation.name ?? null,
    }));
    return result.length > 0
      ? { pageSize, pageNumber, pageCount: Math.ceil(relations.length / pageSize), result }
      : undefined;
  }

  function answer({ pathname, searchParams }: URL) {
    if (pathname === '/rest/search/current') return search(searchParams);
    const [, kind, id, part] = /^\/rest\/content\/current\/(CUI|AUI)\/(\w+)(\/relations)?$/.exec(pathname) ?? [];
    const concept = concepts.find(({ ui, codes }) => ui === id || codes?.includes(id!));
    if (!concept || part) return concept && relations(concept, searchParams);
    if (kind === 'AUI')
      return { result: { classType: 'Atom', ui: id, concept: `${LINKS}/content/2025AB/CUI/${concept.ui}` } };
    const semanticTypes = [{ name: 'A type', uri: `${LINKS}/semantic-network/2025AB/TUI/${concept.type}` }];
    return { result: { classType: 'Concept', ui: concept.ui, name: concept.name, semanticTypes } };
  }

  const server = createServer((request, response) => {
    const url = new URL(request.url!, 'http://127.0.0.1');
    requests.push(url);
    const refusal = url.searchParams.get('apiKey') === UMLS_KEY ? script.status?.(url) : 401;
    const body = refusal ? undefined : answer(url);
    const status = refusal ?? (body ? 200 : 404);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body ?? { status }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/rest`,
    requests,
    script,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
