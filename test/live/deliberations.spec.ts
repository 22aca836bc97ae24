import { join } from 'node:path';
import { projectRoot } from '#test/project-root';
import { promptSize } from '../../libs/llm/src/pure/context-budget';
import { liveRun, modelEnv } from './live-run';

// These show that a real server and model can carry each workflow. They say nothing of clinical accuracy.
const live = liveRun();
const { attempts, deliberate } = live;
const asset = (path) => join(projectRoot, 'assets', path);

it('passes the check', async () => {
  expect((await live.cli.run(['check'])).stdout).toContain('structured output by');
});

it('seats a panel for each sample case, and counts its tokens', async () => {
  const results = await deliberate('mortality', ['run', asset('samples')]);
  expect(new Set(results.map(({ panel }) => panel))).toEqual(new Set([modelEnv.CONSILIUM_LLM_MODEL]));
  const reported = attempts.reduce((sum, { result }) => sum + result.usage.prompt, 0);
  expect(reported).toBeGreaterThan(0);
  expect(results.reduce((sum, { tokens }) => sum + tokens.prompt, 0)).toBe(reported);
});

it('interviews a patient', async () => {
  const args = [
    '-i',
    asset('diagnosis/sample-cases.json'),
    '-r',
    '0-1',
    '-o',
    'diagnoses.json',
    '--set',
    'max_rounds=2',
  ];
  await deliberate('diagnosis', ['diagnose', '-w', 'medxagent', ...args]);
});

it('answers a board question', async () => {
  const question = 'A man of 68 has a resting tremor, slow movement and rigidity. Which drug best relieves them?';
  const options = ['Levodopa', 'Haloperidol', 'Metoclopramide', 'Phenytoin'].flatMap((option) => ['--option', option]);
  const [{ answer }] = await deliberate('board', [
    'answer',
    '--question',
    question,
    ...options,
    '--mode',
    'agents',
    '--no-labels',
  ]);
  expect(answer).toMatch(/^[a-d]$/i);
});

it('takes no opinion from an answer that the server cuts off', async () => {
  const limits = ['--set', 'llm.maxOutputTokens=4', '--set', 'llm.maxAttempts=1'];
  const { lines } = await live.cli.run([
    'run',
    asset('samples/synthetic-septic-shock.json'),
    ...limits,
    '--format',
    'jsonl',
  ]);
  expect(lines).toMatchObject([{ status: 'failed', error: expect.stringContaining('truncated') }]);
});

it('never took a prompt for smaller than it was', () => {
  expect(attempts.length).toBeGreaterThan(0);
  expect(
    attempts.filter(({ request, result }) => promptSize(request) < result.usage.prompt).map(({ step }) => step),
  ).toEqual([]);
});

it('verifies all of it without the model', async () => {
  const withoutModel = Object.fromEntries(Object.keys(modelEnv).map((name) => [name, undefined]));
  expect(await live.cli.run(['verify', '--all'], { env: withoutModel })).toMatchObject({ status: 0 });
});
