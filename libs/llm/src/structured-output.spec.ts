import { z } from 'zod';
import { canonicalJson, simulate } from '#engine';
import { portRig } from '#test/scripted-model-port';
import { answerSchemaOf } from './pure/answer-schema';

const formatOf = ({ body }) => body.response_format?.type;
const refuse = (message, status = 400) => ({ status, body: { error: { message } } });

/** One model step through the real engine and port. */
async function deliberate({ port, step }, prompt?) {
  const workflow = {
    name: 'test',
    version: 1,
    stages: { consultation: ['opened'] },
    openingEvent: 'opened',
    inputSchema: z.unknown(),
    eventSchemas: { 'opinion.produced': z.unknown() },
    subject: () => ({ caseId: 'a' }),
    start: () => ({ opinion: undefined }),
    evolve: (_, event) => ({ opinion: event.data }),
    next: ({ opinion }) => (opinion ? [] : [step(prompt)]),
    summarize: () => ({}),
  };
  const outcome = await simulate({ workflow, input: {}, pinned: {}, ports: { chat: port } });
  return {
    ...outcome,
    attempts: outcome.events.filter(({ type }) => type === 'effect.recorded').map(({ data }) => data),
  };
}

it('sends fields in the order of their declaration, even from a request that the log has sorted', async () => {
  const { ask, model } = await portRig();
  const schema = JSON.parse(canonicalJson(answerSchemaOf(z.object({ why: z.string(), answer: z.string() }))));
  await ask(undefined, {}, { schema });
  const sent: any = model.calls[0].body.response_format?.json_schema;
  expect(Object.keys(sent.schema.properties)).toEqual(['why', 'answer']);
  expect(sent.strict).toBe(true);
});

it('does not ask for strict mode with an optional field, which OpenAI would refuse', async () => {
  const { ask, model } = await portRig();
  await ask(undefined, {}, { schema: answerSchemaOf(z.object({ why: z.string().optional() })) });
  expect(model.calls[0].body.response_format?.json_schema?.strict).toBe(false);
});

describe('where json_schema is refused', () => {
  it('falls back to json_object once, says "JSON" in the prompt, and still validates', async () => {
    const rig = await portRig({
      fault: (call) =>
        formatOf(call) === 'json_schema' ? refuse('This response_format type is unavailable now') : undefined,
      answer: (call) => (call.index === 1 ? { reason: 'shock', risk: 7 } : undefined),
    });
    const { status, attempts } = await deliberate(rig);
    expect(status).toBe('completed');
    expect(rig.model.calls.map(formatOf)).toEqual(['json_schema', 'json_object', 'json_object']);
    expect(rig.model.calls.slice(1).map(({ text }) => text.match(/JSON Schema/g)?.length)).toEqual([1, 1]);
    expect(attempts).toMatchObject([
      { rejected: '"risk" must be at most 1' },
      { result: { outputMode: 'json_object' } },
    ]);
  });

  it('goes on to the prompt alone, for that model only', async () => {
    const { ask, model } = await portRig({
      fault: (call) =>
        call.model === 'm' && formatOf(call) ? refuse('response_format is not supported', 500) : undefined,
    });
    await ask();
    await ask();
    await ask(undefined, {}, { model: 'other' });
    expect(model.calls.map(formatOf)).toEqual(['json_schema', 'json_object', undefined, undefined, 'json_schema']);
  });

  it.each([
    [
      'only one schema was at fault',
      (call) => (call.index === 0 ? refuse("Invalid schema for response_format 'doctor'") : undefined),
    ],
    ['no other way worked either', (call) => (call.index < 3 ? refuse('Bad request') : undefined)],
  ])('remembers nothing when %s', async (_, fault) => {
    const { ask } = await portRig({ fault });
    await ask().catch(() => undefined);
    expect(await ask()).toMatchObject({ outputMode: 'json_schema' });
  });

  it('does not try when the refusal is about an extra field', async () => {
    const { ask, model } = await portRig({
      settings: { extra: { top_k: 20 } },
      fault: () => refuse('Unrecognized request argument supplied: top_k'),
    });
    await expect(ask()).rejects.toThrow(/top_k.*llm\.extra/);
    expect(model.received).toBe(1);
  });
});

it('leaves structured output unused on request', async () => {
  const { ask, model } = await portRig();
  expect(await ask(undefined, {}, { unstructured: true })).toMatchObject({ outputMode: 'prompt' });
  expect(model.calls.map(formatOf)).toEqual([undefined]);
  expect(model.calls[0].text).toContain('"risk"');
});

it.each(['{"risk":0.8,"evidence":["a"', null])(
  'takes no opinion from an answer cut off as %j, and counts each bounded try',
  async (content) => {
    const rig = await portRig({ fault: () => ({ finishReason: 'length', message: { content } }) });
    const { state, failure, usage, attempts } = await deliberate(rig);
    expect(state).toEqual({ opinion: undefined });
    expect(failure?.cause).toMatch(/3 attempts: the answer was truncated/);
    expect(attempts).toMatchObject(Array(3).fill({ result: { content, finishReason: 'length' } }));
    expect(usage).toMatchObject({ ...rig.model.usage, calls: 3 });
  },
);

describe('a prompt of 8,000 tokens', () => {
  const long = 'The lactate rose again. '.repeat(1600);
  const reporting = (tokens) => () => ({ usage: { prompt_tokens: tokens, completion_tokens: 20 } });

  it('is refused beforehand by the context budget', async () => {
    const rig = await portRig({ settings: { contextTokens: 4096 } });
    expect((await deliberate(rig, long)).failure?.cause).toMatch(/exceeds the context budget of 4096/);
    expect(rig.model.received).toBe(0);
  });

  it.each([2050, 4096, 3000])('is recorded as truncated, with no opinion, when the server read %i', async (tokens) => {
    const { status, attempts } = await deliberate(await portRig({ fault: reporting(tokens) }), long);
    expect(status).toBe('failed');
    expect(attempts[0]).toMatchObject({
      result: { promptTruncated: true },
      rejected: expect.stringContaining(`to ${tokens} tokens`),
    });
  });

  it.each([8000, 8192, 100])('is accepted when the server reports %i, which is no cut', async (tokens) => {
    expect((await deliberate(await portRig({ fault: reporting(tokens) }), long)).status).toBe('completed');
  });
});
