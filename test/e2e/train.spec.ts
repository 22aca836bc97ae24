import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER, workspace, type Workspace } from '#test/cli';
import { startScriptedModel } from '#test/scripted-model';
import { syntheticCohort } from '#test/synthetic-cohort';

const [training, later] = [syntheticCohort(160), syntheticCohort(28, 'later')];
const TRAIN = ['train', 'stays.jsonl', '--labels', 'labels.csv'];

async function prepared(env?: NodeJS.ProcessEnv): Promise<Workspace> {
  const cli = await workspace(env);
  const lines = (cohort: typeof training) => cohort.map(({ stay }) => JSON.stringify(stay)).join('\n');
  cli.write('stays.jsonl', lines(training));
  cli.write('later.jsonl', lines(later));
  cli.write('few.jsonl', lines(training.slice(0, 8)));
  const labels = [...training, ...later].map(({ stay, died }) => `${stay.caseId},${Number(died)}`);
  cli.write('labels.csv', ['case_id,died', ...labels].join('\n'));
  return cli;
}

describe('train, before it needs Python', () => {
  let cli: Workspace;
  beforeAll(async () => void (cli = await prepared(WITHOUT_ENCODER)));

  it.each([
    [
      ['train', 'few.jsonl', '--labels', 'labels.csv', '--out', 'out'],
      /at least 5 deaths and 5 survivors, and has 2 and 5/,
    ],
    [[...TRAIN, '--out', '.', '--force'], /no part of a bundle/],
    [[...TRAIN, '--out', 'out', '--python', './none'], /cannot train with .\/none/],
  ])('refuses %j, and leaves nothing behind', async (args, message) => {
    const before = readdirSync(cli.dir);
    expect(await cli.run(args)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
    expect(readdirSync(cli.dir)).toEqual(before);
  });
});

// These download PyTorch and the text encoder, so only apps/trainer/check.sh runs them.
(process.env.TEST_TRAINER ? describe : describe.skip)('train (with TEST_TRAINER=1)', () => {
  const MINUTES = 20 * 60_000;
  const QUICK = [...TRAIN, '--recipe', 'quick', '--name', 'made-up stays', '--test-share', '0.25', '--format', 'jsonl'];
  let cli: Workspace;
  let figures: any;
  const manifestOf = (folder: string) => JSON.parse(readFileSync(join(cli.dir, folder, 'bundle.json'), 'utf8'));

  beforeAll(async () => {
    cli = await prepared();
    const trained = await cli.run([...QUICK, '--out', 'made']);
    expect(trained).toMatchObject({ status: 0 });
    [figures] = trained.lines;
  }, MINUTES);

  it(
    'makes a bundle that agrees with PyTorch, has learned, and is used by run',
    async () => {
      expect(figures.parts).toMatchObject({ experts: { stays: 120, deaths: 30 }, test: { stays: 40, deaths: 10 } });
      expect(figures.heads[0].test.at(-1).auroc).toBeGreaterThan(0.9);
      expect(readFileSync(join(cli.dir, 'made/MODEL_CARD.md'), 'utf8')).toMatch(/120 stays are too few/);
      expect(readFileSync(join(cli.dir, 'made/MODEL_CARD.md'), 'utf8')).toMatch(
        /This bundle (passes|fails) its probes/,
      );
      expect(figures.sanity.worsened).toContainEqual(expect.objectContaining({ variable: 'creatinine', falls: 0 }));
      expect(figures.sanity.lethal).toContainEqual({ variable: 'heart_rate', value: 25, rise: expect.any(Number) });
      expect(figures.heads[0].leastLethalRise).toBeGreaterThan(0.5);
      expect((await cli.run(['check', '--bundle', 'made'])).stdout).toContain('5 experts run');

      const { lines } = await cli.run(['run', 'few.jsonl', '--bundle', 'made', '--format', 'jsonl']);
      expect(lines[0]).toMatchObject({ bundle: figures.bundle, riskSource: 'experts+report' });
      // The bundle is no longer named, and its copy in the data folder serves.
      expect(await cli.run(['verify', '--all', '--deep'])).toMatchObject({ status: 0 });
    },
    MINUTES,
  );

  it(
    'gives the same experts again from the same seed, with any number of workers',
    async () => {
      expect((await cli.run([...QUICK, '--out', 'made'])).stderr).toContain('--force replaces it');
      const again = await cli.run([...QUICK, '--out', 'again', '--workers', '1'], { env: WITHOUT_ENCODER });
      expect(again.stderr).toContain('experts-only head alone');
      expect(manifestOf('again')).toEqual({ ...manifestOf('made'), heads: [] });
    },
    MINUTES,
  );

  it(
    "fits a language model's head from recorded deliberations of unseen stays",
    async () => {
      const model = await startScriptedModel();
      try {
        const run = (...args: string[]) => cli.run(['run', ...args, '--format', 'jsonl'], { env: model.env });
        expect((await run('later.jsonl', 'few.jsonl', '--bundle', 'made')).lines[0].riskSource).toBe('experts');
        const fitted = await cli.run([
          'train',
          '--panel-only',
          '--labels',
          'labels.csv',
          '--bundle',
          'made',
          '--out',
          'panel',
        ]);
        expect(fitted).toMatchObject({ status: 0, stderr: expect.stringContaining('trained on their patients') });
        expect(manifestOf('panel').heads).toMatchObject([{ panel: 'rules', stays: 120 }, { stays: later.length }]);
        expect((await run('few.jsonl', '--bundle', 'panel')).lines[0].riskSource).toBe('experts+report');
      } finally {
        await model.stop();
      }
    },
    MINUTES,
  );

  it.each(['pai', 'emerge'])(
    'trains %s beside a bundle, and eval scores its ONNX network as PyTorch did',
    async (preset) => {
      const model = await startScriptedModel();
      try {
        const flags = ['--labels', 'labels.csv', '--preset', preset, '--format', 'jsonl'];
        const run = async (...args: string[]) => (await cli.run([...args, ...flags], { env: model.env })).lines[0];
        const { scores, stays } = await run('train', 'stays.jsonl', '--out', 'made');
        const { arms } = await run('eval', 'stays.jsonl', '--bundle', 'made', '--split', 'test', '--resamples', '1');
        expect([stays, scores[1].stays, arms[0].counts.seenInTraining]).toEqual([120, 40, 0]);
        expect(arms[0].predictors[0].metrics.brier.value).toBeCloseTo(scores[1].metrics.brier.value, 4);
      } finally {
        await model.stop();
      }
    },
    MINUTES,
  );

  it(
    "removes the patients' tensors when it is interrupted",
    async () => {
      const scratch = join(cli.dir, 'scratch');
      mkdirSync(scratch);
      const child = cli.spawn([...QUICK, '--out', 'stopped'], { env: { TMPDIR: scratch } });
      child.stderr.on('data', (text) => String(text).includes('Fitting experts') && child.kill('SIGINT'));
      expect((await once(child, 'close'))[0]).toBe(130);
      expect(readdirSync(scratch).filter((name) => name.startsWith('consilium'))).toEqual([]);
      expect(existsSync(join(cli.dir, 'stopped'))).toBe(false);
    },
    MINUTES,
  );
});
