import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { startScriptedModel } from '#test/scripted-model';
import { portRig } from '#test/scripted-model-port';
import { probe } from './probe';

const impatient = { outageMs: 0 };

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

describe('what leaves the process', () => {
  afterEach(() => jest.restoreAllMocks());

  it("takes nothing from the OpenAI SDK's variables", async () => {
    const stray = { OPENAI_API_KEY: 'stray', OPENAI_ORG_ID: 'stray', OPENAI_CUSTOM_HEADERS: 'x-key: stray' };
    jest.replaceProperty(process, 'env', { ...process.env, ...stray });
    const { ask, model } = await portRig();
    await ask();
    expect(JSON.stringify(model.calls[0].headers)).not.toMatch(/stray|authorization|stainless/i);
  });

  it("carries the key, the provider's headers, the URL's query and the extra fields", async () => {
    const target = await startScriptedModel();
    const extra = { chat_template_kwargs: { enable_thinking: false } };
    const { ask } = await portRig({
      settings: { url: `${target.url}/?api-version=1`, apiKey: 'sk-1', headers: { 'X-Team': 'icu' }, extra },
    });
    await ask().finally(() => target.stop());
    expect(target.calls).toMatchObject([
      {
        path: '/v1/chat/completions?api-version=1',
        headers: { authorization: 'Bearer sk-1', 'x-team': 'icu' },
        body: extra,
      },
    ]);
  });

  it('follows no redirect', async () => {
    const elsewhere = await startScriptedModel();
    const { ask } = await portRig({
      fault: () => ({ status: 307, headers: { location: `${elsewhere.url}/chat/completions` } }),
    });
    await expect(ask().finally(() => elsewhere.stop())).rejects.toThrow('HTTP 307');
    expect(elsewhere.received).toBe(0);
  });

  it('goes through a proxy that the settings name', async () => {
    const tunnels: string[] = [];
    const proxy = createServer().on('connect', (request, client) => {
      tunnels.push(request.url!);
      const upstream = connect(Number(request.url!.split(':')[1]), '127.0.0.1', () =>
        client.write('HTTP/1.1 200 OK\r\n\r\n'),
      );
      client
        .on('error', () => upstream.destroy())
        .pipe(upstream.on('error', () => client.destroy()))
        .pipe(client);
    });
    const { ask, model } = await portRig({ settings: { proxy: await listen(proxy) } });
    await ask().finally(() => proxy.close());
    expect(tunnels).toEqual([new URL(model.url).host]);
  });

  it("keeps the key and terminal codes out of a failure's message", async () => {
    const body = { error: { message: 'Bad key sk-secret-1 \u001b[2J' } };
    const { ask } = await portRig({ settings: { apiKey: 'sk-secret-1' }, fault: () => ({ status: 401, body }) });
    const { message } = await ask().catch((error) => error);
    expect(message).toContain('Bad key [hidden]');
    expect(message).not.toContain('\u001b');
  });

  it('is nothing, for a model whose provider this process lacks', async () => {
    const { ask, model } = await portRig();
    await expect(ask(undefined, {}, { provider: 'cloud' })).rejects.toThrow('Set llm.providers.cloud.url');
    expect(model.received).toBe(0);
  });

  it('is nothing, once the token budget is spent', async () => {
    const { ask, model } = await portRig({ settings: { tokenBudget: 1000 } });
    const spent = (prompt) => ({ usage: { prompt, completion: 100, cost: 0, calls: 1 } });
    await ask(undefined, spent(800));
    await expect(ask(undefined, spent(900))).rejects.toThrow(/spent 1000 tokens.*llm\.tokenBudget/);
    expect(model.received).toBe(1);
  });
});

describe('a lost response', () => {
  const spies = () => ({ lost: jest.fn(), answered: jest.fn() });

  it.each(['drop', { status: 200, body: '{"choices":[{"mess' }])(
    'is counted apart and asked for again, after %j',
    async (fault: any) => {
      const observer = spies();
      const { ask } = await portRig({ observer, fault: (call) => (call.index === 0 ? fault : undefined) });
      await ask();
      expect([observer.lost.mock.calls.length, observer.answered.mock.calls.length]).toEqual([1, 1]);
    },
  );

  it("is what a role's timeout makes of a body that never ends", async () => {
    const server = createServer((_, response) => response.writeHead(200).write('{'));
    const observer = spies();
    const settings = { url: await listen(server), roles: { doctor: { timeoutSeconds: 0.1 } } };
    const { ask } = await portRig({ settings, observer, outageLimit: impatient });
    await expect(ask().finally(() => server.close())).rejects.toThrow(/timed out \(no answer in 0.1 s\)/);
    expect(observer.lost).toHaveBeenCalledTimes(1);
  });

  it('is not what a refused connection is', async () => {
    const observer = spies();
    const { ask, model } = await portRig({ observer, outageLimit: impatient });
    await model.stop();
    await expect(ask()).rejects.toThrow(/is unreachable \(connect ECONNREFUSED/);
    expect(observer.lost).not.toHaveBeenCalled();
  });
});

it('abandons a call in flight when the process stops', async () => {
  const stop = new AbortController();
  const { ask, port } = await portRig({ fault: () => (stop.abort(new Error('stopping')), 'hang') });
  await expect(ask(undefined, { signal: stop.signal })).rejects.toThrow('stopping');
  expect(port.load()).toMatchObject([{ inUse: 0, failing: false }]);
});

it('never has more calls in flight than llm.concurrency', async () => {
  const { ask, model } = await portRig({ settings: { concurrency: 3 }, delayMs: 10 });
  await Promise.all(Array.from({ length: 20 }, () => ask()));
  expect(model.answered).toBe(20);
  expect(model.mostInFlight).toBeLessThanOrEqual(3);
});

describe('the probe', () => {
  const probed = async (options) => {
    const { port, models } = await portRig(options);
    return probe(port, models.roles.doctor, 'doctor');
  };

  it('reports how structured output works, and that the model thinks', async () => {
    expect(await probed({ fault: () => ({ message: { reasoning: 'Hm.' } }) })).toEqual({
      ok: true,
      detail: expect.stringMatching(/by json_schema.*thinks/),
    });
  });

  it('lists the models that a server does have', async () => {
    const fault = () => ({ status: 404, body: { error: { code: 'model_not_found' } } });
    expect(await probed({ fault })).toMatchObject({ ok: false, fix: expect.stringContaining('It serves: scripted.') });
  });

  it('fails on an answer that is not the JSON asked for', async () => {
    expect(await probed({ answer: () => 'The heart.' })).toMatchObject({
      ok: false,
      detail: expect.stringContaining('no JSON'),
    });
  });
});

it('lets a slot run only one call ahead of the log', async () => {
  const { ask, model, port } = await portRig({ settings: { concurrency: 1 } });
  const record: (() => void)[] = [];
  const calls = [0, 1, 2].map(() => ask(undefined, { recorded: new Promise((resolve) => record.push(resolve)) }));
  await calls[1];
  expect([model.received, port.load()]).toMatchObject([2, [{ inUse: 0, waiting: 1 }]]);
  record[0]();
  await calls[2];
  expect(model.received).toBe(3);
});
