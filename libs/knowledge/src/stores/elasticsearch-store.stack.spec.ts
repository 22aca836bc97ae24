import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { scratchFolder } from '#test/data-folder';
import { describeKnowledgeContract, NOTES } from '#test/knowledge-contract';
import { tinyEncoder } from '#test/knowledge-models';
import { servers, uniqueName } from '#test/stack';
import { KnowledgeBase } from '../knowledge-base';
import { knowledgeSettingsSchema } from '../pure';
import { connect } from './elasticsearch-client';
import { openStore } from './open-store';

const prefix = uniqueName();
let stores = 0;
const newStore = (knn = true) => ({ url: servers.elasticsearchUrl, indexPrefix: `${prefix}_${++stores}`, knn });
const client = connect(newStore());

afterAll(async () => {
  const names = Object.keys(await client.indices.get({ index: `${prefix}_*` }));
  for (let start = 0; start < names.length; start += 20)
    await client.indices.delete({ index: names.slice(start, start + 20) });
  await client.close();
});

describeKnowledgeContract('Elasticsearch', newStore);

describe('Elasticsearch beside the embedded store', () => {
  const encoder = tinyEncoder();
  const opened: KnowledgeBase[] = [];
  afterAll(() => Promise.all(opened.map((base) => base.close())));

  async function filled(elasticsearch: object) {
    const settings = knowledgeSettingsSchema.parse({ encoder, indexers: 1, modelsDir: scratchFolder(), elasticsearch });
    const store = await openStore(settings.elasticsearch, scratchFolder());
    const base = new KnowledgeBase({ settings, store, starterFolder: scratchFolder() });
    opened.push(base);
    await base.editor.fillVectors((await base.editor.addText('notes', NOTES, () => undefined)).corpus!);
    return base;
  }

  it.each([true, false])('gives the same pin, passages and scores (kNN: %s)', async (knn) => {
    const settings = newStore(knn);
    const [embedded, served] = [await filled({}), await filled(settings)];
    const pin = await embedded.pin(['notes']);
    expect(await served.pin(['notes'])).toEqual(pin);
    const [mapping] = Object.values(await client.indices.getMapping({ index: `${settings.indexPrefix}.notes` }));
    expect(mapping!.mappings.properties!.vector?.type).toBe(knn ? 'dense_vector' : undefined);
    for (const query of ['renal failure', 'how is a stroke treated', 'convulsion']) {
      const expected = await embedded.search(pin, { query, limit: 4 });
      expect(await served.search(pin, { query, limit: 4 })).toEqual(
        expected.map((passage) => ({ ...passage, score: expect.closeTo(passage.score, 4) })),
      );
    }
  });

  it('gives the same passages behind a gate that refuses what Elastic Serverless does', async () => {
    let refusals = 0;
    const gate = createServer(async (incoming, response) => {
      const { method, url, headers } = incoming;
      const body = await buffer(incoming);
      if (method !== 'PUT' || !/"(number_of_shards|excludes)"/.test(body.toString())) {
        const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
        return void request(servers.elasticsearchUrl + url, { method, headers }, relay).end(body);
      }
      refusals++;
      const reason = 'Settings [index.number_of_shards] are not available when running in serverless mode';
      const cause = { type: 'illegal_argument_exception', reason };
      response.writeHead(400, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ error: { ...cause, root_cause: [cause] } }));
    }).listen(0, '127.0.0.1');
    await once(gate, 'listening');
    try {
      const url = `http://127.0.0.1:${(gate.address() as any).port}`;
      const [plain, gated] = [await filled(newStore()), await filled({ ...newStore(), url })];
      const search = async (base) => base.search(await base.pin(['notes']), { query: 'renal failure', limit: 4 });
      expect(await search(gated)).toEqual(await search(plain));
      expect(refusals).toBeGreaterThan(1);
    } finally {
      gate.close().closeAllConnections();
    }
  });

  it('keeps the alias on the current version', async () => {
    const settings = newStore();
    const base = await filled(settings);
    const alias = `${settings.indexPrefix}.notes`;
    await base.editor.remove('notes', (path) => path.includes('Stroke'));
    const [{ version }] = (await base.store.list()) as any;
    expect(Object.keys(await client.indices.getAlias({ name: alias }))).toEqual([`${alias}.${version}`]);
    await base.editor.remove('notes');
    expect(await client.indices.existsAlias({ name: alias })).toBe(false);
  });
});
