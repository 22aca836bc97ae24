import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pinBaseline } from '#baselines/host/pins';
import { DiseaseFinder } from '#baselines/host/diseases';
import { recalledIn } from '#baselines/rules';
import { graphs } from '#diagnosis/host/graph/port';
import { readLabels } from '#ehr';
import { Split } from '#experts';
import { packageFile, type Platform } from '#platform';
import { pinReportEncoder } from '#platform/ports/knowledge';
import { startStages } from '#stages';
import { prepareDataFolder, scratchFolder } from '#test/data-folder';
import { tinyEncoder } from '#test/knowledge-models';
import { openTestPlatform } from '#test/platform';
import { scriptedPort } from '#test/scripted-model';
import { syntheticCohort } from '#test/synthetic-cohort';
import { evaluate, planArm, runArm } from '../evaluation';
import { trainBaseline } from './train-baseline';

const [dataDir, folder, fitted] = [scratchFolder(), scratchFolder(), scratchFolder()];
const cohort = syntheticCohort(24).map(({ stay, died }) => ({
  stay: { ...stay, patientId: `p-${stay.caseId}` },
  died,
}));
const [{ stay: newcomer }] = syntheticCohort(1, 'new');
const chat = scriptedPort({ answer: ({ valid }) => ({ ...valid, converged: true, complexity: 'low' }) });
const config = join(folder, 'consilium.yaml');
let source;
let platform: Platform;
let stages;

/** A second platform on the same log. */
async function under<Value>(flags, action: (host: Platform) => Promise<Value>): Promise<Value> {
  const host = await openTestPlatform({ config, workflow: 'baseline', ...flags }, { CONSILIUM_DATA_DIR: dataDir });
  host.ports.standIns.set('chat', chat);
  const own = await startStages(host);
  try {
    return await action(host);
  } finally {
    await own.stop();
    await host.close();
  }
}
const train = (host, options = {}) =>
  trainBaseline(host, {
    ...source,
    out: fitted,
    seed: 1,
    progress: () => () => {},
    notice() {},
    async logRead() {},
    ...options,
  });
const judge = (stay, options) =>
  platform.deliberations.deliberate('baseline', stay, {
    options: { ...platform.options<object>('baseline'), ...options },
  });
const recalledBy = async ({ deliberationId }: any) =>
  recalledIn((await platform.deliberations.view<any>(deliberationId)).state)!.recalled;
const forkOf = async ({ deliberationId }: any, request) =>
  platform.deliberations.awaitResult((await platform.audit.fork(deliberationId, request, 'test')).id);

beforeAll(async () => {
  const encoder = tinyEncoder();
  const llm = { url: 'http://127.0.0.1/v1', model: 'scripted' };
  writeFileSync(config, JSON.stringify({ llm, knowledge: { encoder, reportEncoder: encoder } }));
  const [stays, labels] = [join(folder, 'stays.jsonl'), join(folder, 'labels.csv')];
  writeFileSync(stays, cohort.map(({ stay }) => JSON.stringify(stay)).join('\n'));
  writeFileSync(labels, ['case_id,died', ...cohort.map(({ stay, died }) => `${stay.caseId},${+died}`)].join('\n'));
  source = { paths: [stays], labels: await readLabels(labels, {}), input: {} };
  cpSync(packageFile('assets', 'baselines'), join(fitted, 'baselines'), { recursive: true });
  await prepareDataFolder(dataDir);
  const flags = { config, workflow: 'baseline', preset: 'mdteamgpt', set: ['storeSize=8'], bundle: fitted };
  platform = await openTestPlatform(flags, { CONSILIUM_DATA_DIR: dataDir });
  platform.ports.standIns.set('chat', chat);
  stages = await startStages(platform);
}, 120_000);
afterAll(async () => {
  await stages.stop();
  await platform.close();
});

describe("MDTeamGPT's store", () => {
  const manifest = () => readFileSync(join(fitted, 'baselines/mdteamgpt/baseline.json'), 'utf8');
  const entries = async () => (await platform.log()).directory.rows(JSON.parse(manifest()).entries);

  it('is half deaths, leaves no patient in its folder, and is not paid for twice', async () => {
    expect(await train(platform)).toMatchObject({ stays: 8, calls: 8 * 7 });
    const caseIds = (await entries()).map(({ caseId }) => caseId);
    expect(cohort.filter(({ stay, died }) => died && caseIds.includes(stay.caseId))).toHaveLength(4);
    expect(manifest()).not.toMatch(/stay-|Heart/);
    await expect(train(platform)).rejects.toThrow('--force replaces it');
    await train(platform, { force: true });
    expect(chat.calls).toHaveLength(8 * 7);
  });

  it("recalls a patient's entry for a twin, and never for another stay of that patient", async () => {
    const [{ deliberationId: id, caseId }] = await entries();
    const { stay } = cohort.find(({ stay }) => stay.caseId === caseId)!;
    const ofTwin = await recalledBy(await judge({ ...stay, caseId: 'twin', patientId: 'other' }, {}));
    const ofSelf = await recalledBy(await judge({ ...stay, caseId: 'readmitted' }, {}));
    expect([ofTwin, ofSelf].map((recalled) => recalled.some((entry) => entry.id === id))).toEqual([true, false]);
    expect(ofTwin.length).toBeLessThanOrEqual(4);
  });

  it('loses an erased patient, and the erasure names whoever was shown the entry', async () => {
    const before = await judge(newcomer, {});
    const fork = await forkOf(before, { set: ['max_round=1'] });
    const [{ id }] = await recalledBy(before);
    const { patientId } = (await entries()).find(({ deliberationId }) => deliberationId === id)!;
    const { deliberationIds, beyondReach } = await platform.audit.erase({ patientId }, 'test');
    expect(deliberationIds).toContain(id);
    for (const { deliberationId } of [before, fork]) expect(beyondReach.join()).toContain(deliberationId);

    const after = await judge({ ...newcomer, caseId: 'afterwards' }, {});
    expect((await recalledBy(after)).map((entry) => entry.id)).not.toContain(id);
    expect(after.warnings).toEqual([expect.stringContaining("1 of the store's 8 entries")]);
  });

  it('fails where the log does not know the entries', async () => {
    const result = await judge(newcomer, { approach: 'mdagents', exampleIds: [crypto.randomUUID()] });
    expect(result.error).toContain('trained on another log');
  });
});

it("keeps the test part of a bundle beside it out of MDAgents' examples", async () => {
  const out = scratchFolder();
  const heldOut = cohort.slice(0, 4).map(({ stay }) => stay);
  await new Split().add('test', heldOut).write(out);
  await under({ preset: 'mdagents' }, async (host) =>
    expect(await train(host, { out })).toMatchObject({ stays: 3, calls: 0 }),
  );
  const split = await Split.read(join(out, 'baselines/mdagents'));
  expect(cohort.filter(({ stay }) => split.partOf(stay) === 'test').map(({ stay }) => stay)).toEqual(heldOut);
});

it('runs the shipped PAI, and forks it by a value or into another baseline', async () => {
  const result = await judge(newcomer, { approach: 'pai' });
  expect(result).toMatchObject({ baseline: 'pai', riskSource: 'network', calls: 0, warnings: [] });
  const [comatose, awake] = [
    await forkOf(result, { set: ['gcs_total=3'] }),
    await forkOf(result, { set: ['gcs_total=15'] }),
  ];
  expect(comatose.risk).toBeGreaterThan(awake.risk as number);
  expect(await forkOf(result, { preset: 'mdagents', current: true })).toMatchObject({ baseline: 'mdagents', calls: 2 });
  expect((await platform.deliberations.list()).rows).toEqual([]);
});

it("scores baselines side by side, and shows MDAgents few-shot's examples", async () => {
  const examples = syntheticCohort(4, 'shown');
  const few = { ...source, include: ({ caseId }) => /-[0-4]$/.test(caseId) };
  const runs: any[] = [];
  for (const preset of ['pai', 'mdagents']) {
    const run = async (host) =>
      runArm(await planArm(preset, host, examples, 'baseline'), host, few, {
        examples,
        onCase() {},
        async logRead() {},
      });
    runs.push(await under({ preset }, run));
  }
  const { arms, comparisons } = evaluate(runs, { resamples: 5, seed: 1 });
  expect(arms.map(({ panel, tokens, predictors }) => [panel, tokens.callsPerCase, predictors.length])).toEqual([
    ['none', 0, 1],
    ['scripted', 2, 1],
  ]);
  expect(comparisons[0].cases).toBe(5);
  expect(chat.calls.at(-1)!.text).toContain(`aged ${examples[2].stay.profile.age}, in ICU\nHeart rate`);
});

it("finds EMERGE's diseases by meaning, those with most findings first, each with five edges at most", async () => {
  const diseases = [
    { id: '1', name: 'epilepsy', findings: ['seizure'] },
    { id: '2', name: 'uraemia', findings: ['kidney', 'seizure', ...'abcde'] },
    { id: '3', name: 'parkinsonism', findings: ['tremor'] },
  ];
  const data = { formatVersion: 1, modelWritten: false, diseases, synonyms: {} } as const;
  const graph = await (await platform.use(graphs)).store.add('tiny', data);
  const attachment = { graph, encoder: (await pinReportEncoder(platform))! };
  const findings = ['renal', 'convulsion', 'stroke'];
  const found = await new DiseaseFinder(platform).find({ kind: 'baseline.diseases', findings, attachment });
  expect(found.diseases.map(({ name, edges }) => [name, edges.length])).toEqual([
    ['uraemia', 5],
    ['epilepsy', 1],
  ]);
});

it.each([
  ['emerge', {}, /No trained EMERGE is in .*consilium train/],
  ['pai', { 'baseline.json': '{"formatVersion":' }, /baseline.json is damaged/],
  ['pai', { 'network.onnx': 'other' }, /network.onnx is not the network/],
])('refuses %s with the files %j', async (approach, files, message) => {
  const bundle = scratchFolder();
  const own = join(bundle, 'baselines/pai');
  cpSync(packageFile('assets/baselines/pai'), own, { recursive: true });
  for (const [name, text] of Object.entries<string>(files)) writeFileSync(join(own, name), text);
  const options = { ...platform.options<any>('baseline'), approach };
  const pinning = platform.withSettings({ ...platform.settings, bundle }, (host) => pinBaseline(options, host));
  await expect(pinning).rejects.toThrow(message);
});

it('verifies all of that, and runs the networks again', async () => {
  expect(await platform.audit.verify({ deep: true })).toMatchObject({ ok: true, problems: [] });
});
