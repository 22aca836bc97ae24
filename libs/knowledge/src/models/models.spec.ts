import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { scratchFolder } from '#test/data-folder';
import { tinyEncoder } from '#test/knowledge-models';
import { KnowledgeBase } from '../knowledge-base';
import { noProgress } from '../progress';
import { knowledgeSettingsSchema } from '../pure';
import { EmbeddedStore } from '../stores/embedded-store';
import { download } from './download';
import { exportEncoder } from './export-encoder';
import { Models } from './models';

const tiny = tinyEncoder();
const opened: Models[] = [];
afterAll(() => opened.forEach((models) => models.close()));

function open(settings: object = {}) {
  const defaults = { encoder: 'none', reportEncoder: 'none', modelsDir: scratchFolder(), offline: true };
  opened.push(new Models(knowledgeSettingsSchema.parse({ ...defaults, ...settings }), noProgress));
  return opened.at(-1)!;
}

describe('downloading', () => {
  const remote = { model: 'maker/tiny', pooling: 'mean' } as const;
  let fault: 'none' | 'cut' | 'silent' | 'page' = 'none';
  let requests = 0;
  let hubUrl = '';
  const hub = createServer((request, response) => {
    requests++;
    const path = join(tiny.model, request.url!.replace('/maker/tiny/resolve/main/', ''));
    if (fault === 'silent') return;
    if (fault === 'page') return void response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Blocked');
    if (!existsSync(path)) return void response.writeHead(404).end();
    const bytes = readFileSync(path);
    response.writeHead(200, { 'content-length': bytes.length });
    if (fault === 'cut' && path.endsWith('.onnx')) response.write(bytes.subarray(0, 99), () => response.destroy());
    else response.end(bytes);
  });
  beforeAll(async () => {
    await once(hub.listen(0, '127.0.0.1'), 'listening');
    hubUrl = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
  });
  afterAll(() => void hub.close().closeAllConnections());

  it('keeps no broken transfer, fetches a model once, and gives it the id that it has in a folder', async () => {
    const settings = { hubUrl, offline: false, modelsDir: scratchFolder() };
    for (fault of ['page', 'cut'] as const) {
      expect((await open(settings).chooseEncoder(remote)).problem).toMatch('could not be downloaded');
    }
    fault = 'none';
    const { pin } = await open(settings).chooseEncoder(remote);
    expect(pin!.id).toBe((await open().chooseEncoder(tiny)).pin!.id);
    requests = 0;
    expect(await open(settings).chooseEncoder(remote)).toEqual({ pin });
    expect(requests).toBe(0);
  });

  it('goes through the proxy of the environment', async () => {
    fault = 'none';
    const tunnelled: string[] = [];
    const proxy = createServer().on('connect', (request, client) => {
      tunnelled.push(request.url!);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      hub.emit('connection', client);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const env = jest.replaceProperty(process, 'env', {
      HTTP_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    });
    const path = join(scratchFolder(), 'file');
    const url = `${hubUrl}/maker/tiny/resolve/main/tokenizer.json`;
    await download({ url, path, label: 'x', patienceSeconds: 60, progress: noProgress }).finally(() => {
      env.restore();
      proxy.close();
    });
    expect(tunnelled).toEqual([new URL(hubUrl).host]);
    expect(readFileSync(path)).toEqual(readFileSync(join(tiny.model, 'tokenizer.json')));
  });

  it('gives up on a silent hub', async () => {
    fault = 'silent';
    const path = join(scratchFolder(), 'file');
    const asked = download({ url: `${hubUrl}/x`, path, label: 'x', patienceSeconds: 0.25, progress: noProgress });
    await expect(asked).rejects.toThrow('was silent');
  });

  it('goes on with keywords alone where the encoder cannot be had, and says so', async () => {
    fault = 'page';
    const settings = knowledgeSettingsSchema.parse({ hubUrl, modelsDir: scratchFolder() });
    const starterFolder = scratchFolder();
    writeFileSync(join(starterFolder, 'shock.md'), 'Lactate rises in shock.');
    const base = new KnowledgeBase({ settings, store: new EmbeddedStore(scratchFolder()), starterFolder });
    const pin = await base.pin([]);
    expect(pin).toMatchObject({ method: 'bm25', warnings: [expect.stringContaining('minilm is unavailable')] });
    expect(await base.search(pin, { query: 'lactate', limit: 1 })).toHaveLength(1);
  });
});

describe('choosing an encoder', () => {
  const copyOfTiny = (name: string) => {
    const folder = join(scratchFolder(), name);
    cpSync(tiny.model, folder, { recursive: true });
    return folder;
  };

  it("takes the recipe from the model's family or its own files, and never guesses", async () => {
    const models = open();
    const bge = await models.chooseEncoder(copyOfTiny('bge-large-en-v1.5'));
    expect(bge.pin!.recipe).toMatchObject({
      pooling: 'cls',
      queryPrefix: expect.stringMatching(/^Represent/),
      passagePrefix: '',
    });
    const gatortron = await models.chooseEncoder(copyOfTiny('gatortron-base'));
    expect(gatortron.pin!.recipe).toMatchObject({ pooling: 'cls', normalize: false, maxTokens: 512 });
    await expect(models.chooseEncoder(copyOfTiny('MedCPT-Article-Encoder'))).rejects.toThrow('one of a pair');

    const folder = copyOfTiny('unheard-of');
    await expect(models.chooseEncoder(folder)).rejects.toThrow('does not say how to pool');
    mkdirSync(join(folder, '1_Pooling'));
    writeFileSync(
      join(folder, '1_Pooling/config.json'),
      '{"pooling_mode_cls_token":false,"pooling_mode_mean_tokens":true}',
    );
    writeFileSync(join(folder, 'sentence_bert_config.json'), '{"max_seq_length":128}');
    expect((await models.chooseEncoder(folder)).pin!.recipe).toMatchObject({ pooling: 'mean', maxTokens: 128 });
    await expect(models.chooseEncoder('minlm')).rejects.toThrow('not a known model, a Hugging Face id or a folder');
  });

  it('tells the exporter of the mirror, and that downloads are off', async () => {
    const tools = scratchFolder();
    writeFileSync(join(tools, 'uv'), '#!/bin/sh\necho "$HF_ENDPOINT $HF_HUB_OFFLINE" > "$6"', { mode: 0o755 });
    const path = jest.replaceProperty(process.env, 'PATH', tools);
    const { files } = open({ hubUrl: 'http://127.0.0.1:9/mirror' });
    await exportEncoder('gatortron', 'export.py', files, join(tools, 'told')).finally(() => path.restore());
    expect(readFileSync(join(tools, 'told'), 'utf8')).toBe('http://127.0.0.1:9/mirror 1\n');
  });

  it('says how to export MedCPT, and then finds its two models', async () => {
    const modelsDir = scratchFolder();
    expect((await open({ modelsDir }).chooseEncoder('medcpt')).problem).toMatch(
      'consilium corpus export-encoder medcpt',
    );
    cpSync(tiny.model, join(modelsDir, 'ncbi--MedCPT-Article-Encoder/main'), { recursive: true });
    cpSync(tinyEncoder(2).model, join(modelsDir, 'ncbi--MedCPT-Query-Encoder/main'), { recursive: true });
    const models = open({ modelsDir });
    const encoder = await models.encoder((await models.chooseEncoder('medcpt')).pin!);
    expect(await encoder.query('stroke')).not.toEqual(await encoder.passage({ title: '', text: 'stroke' }));
  });

  it('loads pinned weights from another folder, but never other weights', async () => {
    const folder = copyOfTiny('pinned');
    const pin = (await open().chooseEncoder({ ...tiny, model: folder })).pin!;
    cpSync(tinyEncoder(2).model, folder, { recursive: true });
    await expect(open().encoder(pin)).rejects.toThrow(/The pinned model .* is missing: its files have changed/);
    rmSync(folder, { recursive: true });
    expect(await (await open({ encoder: tiny }).encoder(pin)).query('stroke')).toHaveLength(16);
  });
});
