import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { UsageError } from '#engine';
import { scratchFolder } from '#test/data-folder';
import { KnowledgeBase } from '../knowledge-base';
import { knowledgeSettingsSchema } from '../pure';
import { openStore } from './open-store';

describe('a search server in trouble', () => {
  const pin = { corpora: [{ name: 'notes', version: 'v' }], method: 'bm25', warnings: [] } as const;
  const query = { query: 'a private finding', limit: 1 };
  let statuses: number[] = [];
  let headers: IncomingHttpHeaders = {};
  const server = createServer((request, response) => {
    headers = request.headers;
    const status = statuses.shift() ?? 200;
    const body = status === 200 ? { hits: { hits: [] } } : { error: { type: 'trouble', reason: query.query } };
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => void server.close());

  async function search(outageSeconds: number) {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const settings = knowledgeSettingsSchema.parse({ encoder: 'none', elasticsearch: { url, apiKey: 'secret' } });
    const store = await openStore(settings.elasticsearch, '');
    const base = new KnowledgeBase({ settings, store, starterFolder: scratchFolder(), outageSeconds });
    return base.search(pin, query).finally(() => base.close());
  }

  it('is waited out, and is sent the API key', async () => {
    statuses = [503, 429];
    expect(await search(100)).toEqual([]);
    expect(statuses).toEqual([]);
    expect(headers.authorization).toBe('ApiKey secret');
  });

  it('fails at the deadline, without quoting the query', async () => {
    statuses = [503];
    await expect(search(0)).rejects.toThrow(/^Elasticsearch at 127.0.0.1:\d+ answered 503 trouble$/);
  });

  it('does not wait for a refused key', async () => {
    statuses = [401];
    await expect(search(100)).rejects.toThrow(UsageError);
  });
});
