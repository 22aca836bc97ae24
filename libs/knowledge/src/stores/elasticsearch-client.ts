import { readFileSync } from 'node:fs';
import { Client, errors, Transport, type estypes } from '@elastic/elasticsearch';
import { ConsiliumError, messageOf, UsageError } from '#engine';
import type { KnowledgeSettings } from '../pure';
import { StoreUnavailableError } from './corpus-store';

export type ElasticsearchSettings = KnowledgeSettings['elasticsearch'] & { readonly url: string };

/** Plain JSON in place of the media types of version 9, which older servers and OpenSearch refuse. */
class PlainJsonTransport extends Transport {
  constructor(options: ConstructorParameters<typeof Transport>[0]) {
    super({
      ...options,
      productCheck: undefined,
      vendoredHeaders: {
        jsonContentType: 'application/json',
        ndjsonContentType: 'application/x-ndjson',
        accept: 'application/json',
      },
    });
  }
}

function readAuthority(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`knowledge.elasticsearch.caFile cannot be read: ${messageOf(error)}`);
  }
}

export function connect({ url, apiKey, username, password = '', caFile }: ElasticsearchSettings): Client {
  return new Client({
    node: url,
    auth: apiKey ? { apiKey } : username ? { username, password } : undefined,
    tls: caFile ? { ca: readAuthority(caFile) } : undefined,
    Transport: PlainJsonTransport,
    enableMetaHeader: false,
    // Callers wait out an outage, each for as long as it can afford.
    maxRetries: 0,
    requestTimeout: 60_000,
  });
}

/** The server's name for an error, such as `index_not_found_exception`. */
export function errorType(error: unknown): string | undefined {
  return error instanceof errors.ResponseError ? (error.body as { error?: { type?: string } })?.error?.type : undefined;
}

/** Leaves one that exists as it is. */
export async function createIndex(client: Client, index: string, mappings: estypes.MappingTypeMapping): Promise<void> {
  await client.indices
    .create({ index, settings: { number_of_shards: 1, auto_expand_replicas: '0-1' }, mappings })
    .catch((error: unknown) => {
      // Elastic Serverless decides on shards itself, and keeps every field in the source.
      if (!/serverless mode|not allowed in source/.test(messageOf(error))) throw error;
      return client.indices.create({ index, mappings: { ...mappings, _source: undefined } });
    })
    .catch((error: unknown) => {
      if (errorType(error) === 'resource_already_exists_exception') return;
      // Unlike other requests, this one holds nothing of a patient, so the server's reason can be shown.
      if (errorType(error) !== 'illegal_argument_exception') throw error;
      throw new UsageError(`Elasticsearch would not create the index ${index}: ${messageOf(error)}`);
    });
}

export const PASSING_STATUSES: ReadonlySet<number | undefined> = new Set([429, 502, 503, 504]);

/** Says what went wrong without the request, which may hold a patient's findings, or the address's password. */
export function explain(error: unknown, url: string): unknown {
  if (!(error instanceof errors.ElasticsearchClientError)) return error;
  const server = `Elasticsearch at ${new URL(url).host}`;
  if (!(error instanceof errors.ResponseError)) {
    const cause = error.message || error.name;
    return /certificate/i.test(cause)
      ? new UsageError(`${server} is not trusted (${cause}); set knowledge.elasticsearch.caFile`)
      : new StoreUnavailableError(`${server} cannot be reached (${cause})`);
  }
  const answer = `${server} answered ${error.statusCode} ${errorType(error) ?? ''}`.trim();
  if (error.statusCode === 401 || error.statusCode === 403) {
    return new UsageError(`${answer}; check knowledge.elasticsearch.apiKey and its privileges`);
  }
  // A restarting node answers 500 until its shards have recovered.
  const passing = PASSING_STATUSES.has(error.statusCode) || error.statusCode === 500;
  return passing ? new StoreUnavailableError(answer) : new ConsiliumError(answer);
}
