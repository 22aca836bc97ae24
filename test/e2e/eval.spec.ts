import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { auroc, brier } from '#evaluation/pure';
import { WITHOUT_ENCODER, workspace, type Workspace } from '#test/cli';
import { projectRoot } from '#test/project-root';
import { inFolder } from '#test/read-input';
import { mimicIv } from '#test/research-sets';
import { startScriptedModel } from '#test/scripted-model';

const samples = join(projectRoot, 'assets/samples');
// Invented, like the cases. One has no label, and one runs against the risk.
const OUTCOMES: Record<string, number> = {
  'synthetic-septic-shock': 0,
  'synthetic-cardiac-surgery': 0,
  'synthetic-liver-failure': 1,
};

let cli: Workspace;
beforeAll(async () => {
  cli = await workspace(WITHOUT_ENCODER);
  cli.write('labels.csv', ['case_id,died', ...Object.entries(OUTCOMES).map(String)].join('\n'));
});

it('scores the risks that run gives, counts what it could not score, and writes both files', async () => {
  const broken = cli.write('broken.json', { caseId: 'broken', observations: [] });
  const { status, stdout, stderr } = await cli.run(['eval', samples, broken, '--labels', 'labels.csv', '--out', 'out']);
  expect(stderr).toMatch(/rejected: broken.json/);
  expect(status).toBe(1);
  expect(stdout).toMatch(/3 cases scored.*1 rejected, 1 unlabelled[^]*AUPRC +AUROC[^]*retain/);

  const results = (await cli.run(['run', samples, '--format', 'jsonl'])).lines.filter(
    ({ caseId }) => caseId in OUTCOMES,
  );
  const [labels, risks] = [results.map(({ caseId }) => OUTCOMES[caseId]!), results.map(({ risk }) => risk)];
  const { metrics } = JSON.parse(readFileSync(join(cli.dir, 'out/evaluation.json'), 'utf8')).arms[0].predictors[0];
  expect(metrics).toMatchObject({
    auroc: { value: auroc(labels, risks) },
    brier: { value: expect.closeTo(brier(labels, risks), 9) },
  });
  expect(readFileSync(join(cli.dir, 'out/evaluation.html'), 'utf8').match(/<figcaption>/g)).toHaveLength(4);
  const seen = await cli.run(['accesses', results[0].caseId, '--format', 'jsonl']);
  expect(seen.lines.map(({ action }) => action)).toContain('evaluate');
});

it('backtests what that run served, names who changes band, and keeps the names out of its files', async () => {
  const change = ['--set', 'variables=heart_rate', '--out', 'out', '--format', 'jsonl'];
  const { status, stderr, lines } = await cli.run(['backtest', ...change]);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/4 to deliberate again.*0 model calls/)]);
  expect(lines[0].moves).toContainEqual(
    expect.objectContaining({ caseId: 'synthetic-septic-shock', before: expect.objectContaining({ band: 'high' }) }),
  );
  for (const file of ['backtest.json', 'backtest.html'])
    expect(readFileSync(join(cli.dir, 'out', file), 'utf8')).toMatch(/^(?![^]*synthetic)[^]*insufficient/);
});

it('takes the outcomes from a MIMIC folder, and scores each hour on the stays that reach it', async () => {
  const { status, stderr, lines } = await inFolder(mimicIv(), (folder) =>
    cli.run(['eval', folder, '--by-hour', '48,500', '--seismometer', 'export', '--format', 'jsonl']),
  );
  expect([status, stderr]).toEqual([0, expect.stringMatching(/Left out 1 stay that did not outlast the window/)]);
  expect(lines[0].arms[0]).toMatchObject({
    counts: { scored: 2, deaths: 1, short: 1 },
    byHour: [{ hour: 48, cases: 2, deaths: 1 }],
  });
  expect(readFileSync(join(cli.dir, 'export/scores.csv'), 'utf8').trim().split('\n')).toHaveLength(3);
});

describe('with a language model', () => {
  let model: Awaited<ReturnType<typeof startScriptedModel>>;
  beforeAll(async () => void (model = await startScriptedModel()));
  afterAll(() => model.stop());
  const evaluate = (...args: string[]) =>
    cli.run(['eval', samples, '--labels', 'labels.csv', ...args], { env: model.env });

  it('refuses ablations without heads before any call', async () => {
    const { status, stderr } = await evaluate('--preset', 'paper', '--compare', 'without-rd');
    expect([status, model.calls.length]).toEqual([2, 0]);
    expect(stderr).toContain('no part in the risk');
  });

  it('reports the tokens that convene=uncertain saves, and shows few-shot real examples', async () => {
    const { lines, stderr } = await evaluate(
      ...[
        '--compare',
        'convene=uncertain',
        '--compare',
        'few-shot',
        '--examples',
        samples,
        '--shots',
        '2',
        '--format',
        'jsonl',
      ],
    );
    const { arms, comparisons } = lines[0];
    expect(arms[1].counts.convened).toBeLessThan(arms[0].counts.convened);
    expect(comparisons[0].tokensSaved).toBeGreaterThan(0.1);
    const spent = arms.reduce((sum: number, { tokens }: any) => sum + tokens.perCase * 3, 0);
    expect(spent).toBeCloseTo(model.usage.prompt + model.usage.completion);
    expect(stderr).toContain('few-shot: 2 of the 3 cases were in the training data');
  });
});
