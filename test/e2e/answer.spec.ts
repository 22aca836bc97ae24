import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER, type Workspace, workspace } from '#test/cli';
import { type ScriptedEndpoint, startScriptedModel } from '#test/scripted-model';

const question = (text: string, answer_idx: string) => ({
  question: text,
  options: { A: 'Phenytoin', B: 'Ethosuximide' },
  answer_idx,
  explanation: 'SECRET EXPLANATION',
});
const BANK = [
  question('Which drug treats absence seizures?', 'B'),
  question('An EEG is shown. Which drug blocks sodium channels?', 'A'),
  question('Which drug makes the model babble?', 'A'),
  question('Which drug treats this arrhythmia?', 'A'),
];
const jsonLines = (records: object[]) => records.map((record) => JSON.stringify(record)).join('\n');

describe('consilium answer', () => {
  let cli: Workspace;
  let model: ScriptedEndpoint;
  let first: Awaited<ReturnType<Workspace['run']>>;
  const ALL_MODES = ['answer', 'bank.jsonl', '--mode', 'base,rag,agents', '--specialty', 'neurology'];

  beforeAll(async () => {
    model = await startScriptedModel({
      answer({ text, valid }) {
        const fields = valid as Record<string, unknown>;
        if ('specialty' in fields) return { specialty: text.includes('arrhythmia') ? 'cardiology' : 'neurology' };
        if ('answer' in fields) return text.includes('babble') ? 'Because.' : { ...fields, answer: 'B' };
        return 'valid' in fields ? { ...fields, valid: true, finalAnswer: 'B' } : undefined;
      },
    });
    cli = await workspace({ ...WITHOUT_ENCODER, ...model.env });
    await cli.run(['corpus', 'add', cli.write('absence.md', 'Ethosuximide treats absence seizures best.')]);
    cli.write('bank.jsonl', jsonLines(BANK));
    first = await cli.run([...ALL_MODES, '--format', 'jsonl', '--report', 'report.json']);
  });
  afterAll(() => model.stop());

  it('answers the neurology questions in each mode, and keeps failures apart from wrong answers', () => {
    const inEachMode = (line: object) => ['base', 'rag', 'agents'].map((mode) => ({ ...line, mode }));
    expect(first.lines).toMatchObject([
      ...inEachMode({ questionId: 'bank-1', status: 'completed', answer: 'B', correct: true }),
      ...inEachMode({ questionId: 'bank-2', status: 'completed', answer: 'B', correct: false, missingImage: true }),
      ...inEachMode({ questionId: 'bank-3', status: 'failed', correct: null }),
    ]);
    expect(first.status).toBe(1);
    expect(first.lines[1].passages[0]).toMatchObject({ title: 'absence', source: 'absence.md' });
    const report = JSON.parse(readFileSync(join(cli.dir, 'report.json'), 'utf8'));
    expect(report).toMatchObject({
      modelLabelled: 3,
      modes: inEachMode({ correct: 1, wrong: 1, failed: 1, passed: false }),
    });
    expect(model.calls.filter(({ text }) => text.includes('SECRET'))).toEqual([]);
  });

  it('scores against a corrected key with no new call, and prints the report', async () => {
    const before = model.calls.length;
    cli.write('bank.jsonl', jsonLines(BANK.slice(0, 2).map((record) => ({ ...record, answer_idx: 'B' }))));
    const { status, stdout } = await cli.run(ALL_MODES);
    expect([status, model.calls.length]).toEqual([0, before]);
    expect(stdout).toMatch(/agents +2 +0 +0 +100.0% \(34.2-100.0\) +1.000 +reached/);
    expect(stdout).toMatch(/base vs agents[^]*By subspecialty \(model-labelled[^]*Pearson r/);
  });

  it('forks with another validator by calling only that, and verifies', async () => {
    const before = model.calls.length;
    const fork = await cli.run(['fork', first.lines[2].deliberationId, '--set', 'validatorModel=second']);
    expect(fork.status).toBe(0);
    expect(model.calls.slice(before).map(({ body }) => body.model)).toEqual(['second']);
    expect((await cli.run(['verify', '--all'])).status).toBe(0);
  });

  it("answers a typed question with the paper's sampling", async () => {
    const typed = ['--question', 'Which drug? A) Phenytoin B) Ethosuximide', '--key', 'B'];
    const { stdout, stderr } = await cli.run(['answer', ...typed, '--preset', 'paper']);
    expect(stdout).toMatch(/> B\. Ethosuximide[^]*Validator +confirms[^]*: correct/);
    expect(stderr).toContain("does not have the paper's chunks");
    expect(model.calls.at(-1)!.body).toMatchObject({ temperature: 0.7, top_p: 0.9 });
  });
});
