import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { finished, workspace, type Workspace } from '#test/cli';
import { asksFor, caseOf, usualAnswer } from '#test/diagnosis';
import { startScriptedModel, type ScriptedEndpoint } from '#test/scripted-model';

let model: ScriptedEndpoint;
let cli: Workspace;

const readJson = (name: string) => JSON.parse(readFileSync(join(cli.dir, name), 'utf8'));

beforeAll(async () => {
  model = await startScriptedModel({ answer: usualAnswer });
  cli = await workspace(model.env);
});

afterEach(() => {
  model.calls.length = 0;
});

afterAll(() => model.stop());

it('says which setting to give when there is no model', async () => {
  const env = { CONSILIUM_LLM_URL: '', CONSILIUM_LLM_MODEL: '', OPENAI_API_KEY: 'stray' };
  const { status, stderr } = await cli.run(['diagnose', '-i', cli.write('one.json', [caseOf('one')])], { env });
  expect([status, stderr]).toEqual([2, expect.stringContaining('CONSILIUM_LLM_URL')]);
});

it("writes the published output for a user's variant and graph, past a bad case", async () => {
  expect((await cli.run(['graph', 'add', cli.write('tropical.csv', 'disease,finding\nMalaria,fever')])).status).toBe(0);
  const variant = cli.write(
    'mine.yaml',
    'workflow_type: super_agent_specialist_kb\nuse_paragraph_summary: true\nmax_rounds: 2\ndiff_start_round: 3\nagent_models: {judge_agent: {provider: openai, model: judge-model}}',
  );
  const input = cli.write('cases.json', [caseOf('hit'), { case_id: 'broken' }, caseOf('miss')]);
  const run = await cli.run(['diagnose', '-i', input, '-w', variant, '-o', 'out/mine.json', '--unstructured']);
  expect([run.status, run.stderr]).toEqual([
    1,
    expect.stringContaining('broken: cases.json, case 2: case_vignette is missing'),
  ]);
  expect(run.stdout).toContain('50.0% (9.5-90.5)');

  const output = readJson('out/mine.json');
  expect(output).toMatchObject({
    workflow: 'mine',
    input_file: 'cases.json',
    progress: { completed: 3, total: 3 },
    summary: {
      total_cases: 3,
      correct: 1,
      incorrect: 1,
      INCOMPLETE: 1,
      accuracy: 50,
      avg_confidence: 60,
      avg_rounds: 2,
    },
    dataset_accuracies: { cases: { correct: 1, total: 2, accuracy: 50 } },
    specialty_accuracies: { Neurology: { total: 2 } },
    results: [
      { case_id: 'hit', ground_truth: ['Truth of hit'], result: 'correct', graph: expect.stringMatching(/^tropical@/) },
      { case_id: 'broken', result: 'incomplete', completion_status: 'error' },
      { case_id: 'miss', result: 'incorrect', completion_status: 'complete', judge_explanation: 'Compared.' },
    ],
  });
  const last = output.results[0].dialog_history[1];
  expect(last).toMatchObject({
    round: 2,
    patient: 'I know hit.',
    disease: 'Asthma',
    kb_predictions: '[{"disease":"Malaria"}]',
  });
  expect(Object.keys(JSON.parse(last.specialist_predictions))).toHaveLength(10);
  expect(output.results[0].tokens.prompt + output.results[2].tokens.prompt).toBe(model.usage.prompt);
  expect(model.calls.filter((call) => call.model === 'judge-model').map((call) => asksFor(call, 'same'))).toEqual([
    true,
    true,
  ]);
  expect(model.calls.filter(({ body }) => body.response_format)).toEqual([]);

  const { lines } = await cli.run(['diagnose', '--compare', 'out/mine.json', 'out/mine.json', '--format', 'jsonl']);
  expect(lines.map(({ against_first }) => against_first?.cases)).toEqual([undefined, 2]);
});

it('waits for a person across a killed process, and asks nothing twice', async () => {
  const child = cli.spawn(['diagnose', '--interactive', 'me', '-w', 'v_p2']);
  const first = finished(child);
  child.stdout.on('data', (text: string) => text.includes('Doctor (2/20)') && child.kill('SIGKILL'));
  child.stdin.write('\n/help\nI am 40, a baker.\n');
  const question = /Doctor \(2\/20\).*/.exec((await first).stdout)![0];
  expect(model.calls).toHaveLength(2);

  const second = await cli.run(['diagnose', '--interactive', 'me'], { input: "I don't know\n/done\n" });
  expect(second.status).toBe(0);
  expect(second.stdout.startsWith(question)).toBe(true);
  expect(second.stdout).toMatch(/I am 40, a baker[^]*Diagnosis: Asthma[^]*The patient ended/);
  expect(model.calls).toHaveLength(3);
});
