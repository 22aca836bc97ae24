import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER, workspace, type Workspace } from '#test/cli';
import { projectRoot } from '#test/project-root';
import { startScriptedModel, type ScriptedEndpoint } from '#test/scripted-model';

const sample = (name) => join(projectRoot, `assets/samples/synthetic-${name}.json`);
let cli: Workspace;
let model: ScriptedEndpoint;

beforeAll(async () => {
  cli = await workspace(WITHOUT_ENCODER);
});
beforeEach(async () => {
  model = await startScriptedModel();
});
afterEach(() => model.stop());

const run = (...args) => cli.run([...args, '--format', 'jsonl'], { env: model.env });

it('fails at once on a spent quota, and `retry` then pays only for what is missing', async () => {
  model.script.fault = ({ index }) =>
    index < 3 ? undefined : { status: 429, body: { error: { code: 'insufficient_quota' } } };
  const failed = await run('run', sample('septic-shock'));
  expect(failed).toMatchObject({ status: 1, lines: [{ status: 'failed', error: expect.stringContaining('quota') }] });
  expect(model.received).toBe(4);

  model.script.fault = undefined;
  const retried = await run('retry', '--all');
  expect(retried).toMatchObject({
    status: 0,
    lines: [{ status: 'completed', panel: 'scripted', tokens: model.usage }],
  });
  expect(new Set(model.callsByDigest.values())).toEqual(new Set([1]));

  const forked = model.received;
  expect(await run('fork', retried.lines[0].deliberationId, '--set', 'llm.model=other')).toMatchObject({ status: 0 });
  expect(new Set(model.calls.slice(forked).map((call) => call.model))).toEqual(new Set(['other']));
});

it('says that it waits for a dead endpoint, and never puts the rules panel in its place', async () => {
  await model.stop();
  const { status, lines, stderr } = await run('run', sample('kidney-failure'), '--set', 'llm.outageSeconds=1');
  expect(stderr).toContain('Trying again, for up to 1 s');
  expect({ status, lines }).toMatchObject({
    status: 1,
    lines: [{ status: 'failed', error: expect.stringContaining('unreachable') }],
  });
  expect(lines[0]).not.toHaveProperty('risk');
});

it('checks each role of the Qwen3 example with one structured call', async () => {
  const example = readFileSync(join(projectRoot, 'docs/examples/qwen3-vllm.yaml'), 'utf8');
  const { stdout } = await cli.run([
    'check',
    '--config',
    cli.write('qwen.yaml', example.replace('http://localhost:8000/v1', model.url)),
  ]);
  expect(stdout).toMatch(/Qwen3-8B \(leader\).*json_schema/);
  expect(model.calls.map(({ body }) => body)).toMatchObject([
    { model: 'Qwen/Qwen3-8B', max_tokens: 1024, top_k: 20, chat_template_kwargs: { enable_thinking: false } },
    { model: 'Qwen/Qwen3-8B', max_tokens: 6144, top_k: 20, chat_template_kwargs: { enable_thinking: true } },
  ]);
});

it('refuses a misspelt role', async () => {
  const { status, stderr } = await run('run', sample('liver-failure'), '--set', 'llm.roles.leeder.model=large');
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining("unknown role 'leeder'") });
});
