import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Platform } from '#platform';
import { startStages } from '#stages';
import { scratchFolder } from '#test/data-folder';
import { asksFor, caseOf, usualAnswer } from '#test/diagnosis';
import { openTestPlatform } from '#test/platform';
import { startScriptedModel, type EndpointCall, type ScriptedEndpoint } from '#test/scripted-model';
import { optionsSchema } from '../../rules';
import { readCaseFile } from '../input/read-cases';
import { Benchmark } from './benchmark';

const folder = scratchFolder();
let model: ScriptedEndpoint;
let platform: Platform;
let stages: Awaited<ReturnType<typeof startStages>>;

/** Resumes the output called `name`, and returns it as a script would read it. */
async function resume(name: string, cases: object[], options: object = {}, maxCases?: number) {
  const [inputFile, output] = [join(folder, 'cases.json'), join(folder, name)];
  writeFileSync(inputFile, JSON.stringify(cases));
  const entries = await readCaseFile(inputFile);
  const request = { inputFile, output, entries, selected: entries, resume: true, maxCases };
  const benchmark = await Benchmark.prepare(platform, {
    ...request,
    options: optionsSchema.parse({ variant: 'v_p0', maxRounds: 2, ...options }),
  });
  const read = () => JSON.parse(readFileSync(output, 'utf8'));
  for await (const { result } of benchmark.run())
    expect(read().results).toContainEqual(expect.objectContaining({ case_id: result.case_id }));
  return read();
}

function heal() {
  Object.assign(model.script, { answer: usualAnswer, fault: undefined });
  model.calls.length = 0;
}

beforeAll(async () => {
  model = await startScriptedModel();
  platform = await openTestPlatform({}, { ...model.env, CONSILIUM_LLM_OUTAGE_SECONDS: '0' });
  stages = await startStages(platform, ['diagnosis']);
});

beforeEach(heal);

afterAll(async () => {
  await stages.stop();
  await platform.close();
  await model.stop();
});

it('resumes each case at the step where it stopped, and the record verifies', async () => {
  const cases = ['sound', 'unjudged', 'cut', 'garbled'].map(caseOf);
  const secondDiagnosisOf = (call: EndpointCall, id: string) =>
    asksFor(call, 'predictions') && call.text.split(`I know ${id}`).length === 3;
  model.script.fault = (call) =>
    call.text.includes('Truth of unjudged') || secondDiagnosisOf(call, 'cut') ? { status: 400 } : undefined;
  model.script.answer = (call) => (secondDiagnosisOf(call, 'garbled') ? 'not JSON' : usualAnswer(call));

  const { summary, results } = await resume('faults.json', cases);
  expect(results.map(({ result }: any) => result)).toEqual(['correct', 'unjudged', 'incomplete', 'incomplete']);
  expect(results[3]).toMatchObject({
    provisional_result: 'correct',
    error_log: [expect.stringContaining('Round 2: diagnose')],
  });
  expect(summary).toMatchObject({ correct: 1, incorrect: 0, INCOMPLETE: 3, unjudged: 1, accuracy: 100 });

  heal();
  expect((await resume('faults.json', cases)).summary).toMatchObject({ correct: 4, INCOMPLETE: 0 });
  // Three judgements and two diagnoses: no question is asked twice.
  expect(model.calls).toHaveLength(5);
  expect(await platform.audit.verify({})).toMatchObject({ ok: true, derived: 4 });
});

it("resumes a file with other prompts only where they are an earlier version's", async () => {
  const cases = [caseOf('a'), caseOf('b')];
  const { rules_version, ...first } = await resume('older.json', cases, {}, 1);
  const older = { ...first, pins: { ...first.pins, prompts: 'other' } };
  writeFileSync(join(folder, 'older.json'), JSON.stringify({ rules_version, ...older }));
  await expect(resume('older.json', cases)).rejects.toThrow('changed: prompts');
  writeFileSync(join(folder, 'older.json'), JSON.stringify(older));
  expect((await resume('older.json', cases)).results).toHaveLength(2);
});

it('caps the cases after the resume, and resumes only the same variant and input', async () => {
  const cases = ['a', 'b', 'c'].map(caseOf);
  await resume('capped.json', cases, {}, 1);
  const { progress, results } = await resume('capped.json', cases, {}, 1);
  expect(progress).toEqual({ completed: 2, total: 3 });
  expect(results.map(({ dialog_history }: any) => dialog_history[0].patient)).toEqual(['I know a.', 'I know b.']);

  await expect(resume('capped.json', cases, { variant: 'lean' })).rejects.toThrow('a run of v_p0');
  await expect(resume('capped.json', cases, { maxRounds: 3 })).rejects.toThrow('changed: plan');
  await expect(resume('capped.json', cases.slice(1))).rejects.toThrow('case a is not in');
  await expect(resume('capped.json', [{ ...cases[0], case_vignette: 'Another.' }])).rejects.toThrow(
    'case a is different',
  );
});

it('forks a case, paying only for what changed', async () => {
  const { results } = await resume('fork.json', [caseOf('miss')]);
  const fork = async (assignment: string) => {
    heal();
    const { id } = await platform.audit.fork(results[0].deliberation_id, { set: [assignment] }, 'test');
    return { ...(await platform.deliberations.awaitResult(id)), calls: model.calls.length };
  };
  expect(await fork('gt_diagnosis=Asthma')).toMatchObject({ verdict: 'correct', calls: 1 });
  expect(await fork('max_rounds=3')).toMatchObject({ verdict: 'incorrect', rounds: 3, calls: 3 });
});
