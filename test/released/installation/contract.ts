import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER } from '#test/cli';
import { describeWithModel } from '#test/knowledge-models';
import { projectRoot } from '#test/project-root';
import { eventually } from '#test/stack';
import { MoodyModel } from '../moody-model';
import { readRecorded } from '../recorded';
import type { Service } from '../service';
import { Site } from '../site';
import { syntheticStay } from '../synthetic-stays';
import { BUNDLE, DIAGNOSE, FACTS, type Facts, unpack } from './contents';

/** Today's code opens what a release left, and goes on using it. `restore` gives the variables that name its store. */
export function installationContract(
  release: string,
  store: string,
  restore: (folder: string) => Promise<NodeJS.ProcessEnv> = async () => ({}),
): void {
  let model: MoodyModel;
  let site: Site;
  let service: Service;
  let facts: Facts;

  const readJson = (name: string) => JSON.parse(readFileSync(join(site.dir, name), 'utf8'));
  const jsonl = async (...args: string[]) => (await site.run([...args, '--format', 'jsonl'])).lines;
  const resultOf = (caseId: string) => facts.results.find((it) => it.caseId === caseId && !it.forkOf);
  const eventsOf = async (id: string) => (await service.call('GET', `/v1/deliberations/${id}/events`)).events;

  beforeAll(async () => {
    model = await MoodyModel.start();
    site = new Site(projectRoot, { ...WITHOUT_ENCODER, ...model.endpoint.env, CONSILIUM_LLM_MODEL: 'steady' });
    for (const name of [BUNDLE, store]) unpack(site.dir, readRecorded(`${release}/installation/${name}.tar.br`));
    facts = readJson(FACTS);
    cpSync(join(site.dir, BUNDLE), join(site.dir, '.consilium/bundles', facts.bundleId), { recursive: true });
    Object.assign(site.env, await restore(site.dir));
    service = await site.serve();
    service.key = facts.keys.admin;
  });

  afterAll(async () => {
    await service?.stop();
    await model.endpoint.stop();
  });

  it('shows every result as the release did', async () => {
    const settled = facts.results.filter(({ deliberationId }) => deliberationId !== facts.stayId);
    for (const result of settled) expect(await service.atRest(result.deliberationId)).toMatchObject(result);
    expect(await service.atRest('finished')).toMatchObject({ ...resultOf('finished'), revision: 1 });
    const { reviews } = await service.call('GET', '/v1/deliberations/finished/replay');
    expect(reviews).toMatchObject([{ decision: 'override', note: 'It is higher.' }]);
    const { rows } = await service.call('GET', '/v1/deliberations?patientId=p-finished');
    expect(rows).toMatchObject([{ caseId: 'finished', risk: resultOf('finished').risk }]);
  });

  it('honours its keys, their roles and a revocation', async () => {
    const statusWith = async (key: string) =>
      (await fetch(`${service.url}/v1/deliberations`, { headers: { authorization: `Bearer ${key}` } })).status;
    const { admin, submit, revoked } = facts.keys;
    expect(await Promise.all([admin, submit, revoked].map(statusWith))).toEqual([200, 403, 401]);
  });

  it('finishes the running deliberation, and asks no doctor for its first opinion again', async () => {
    expect(await service.atRest('running')).toMatchObject({ deliberationId: facts.runningId, status: 'completed' });
    const opinions = (await eventsOf(facts.runningId)).filter(({ type }: any) => type === 'opinion.produced');
    expect(opinions.filter(({ data }: any) => data.round === 0)).toHaveLength(3);
  });

  it('puts the open stay on the board before its next message', async () => {
    const rows = async () => (await service.call('GET', '/v1/stays')).rows;
    await eventually('its risk', async () => (await rows())[0]?.risk !== undefined);
    expect(await rows()).toMatchObject([{ caseId: 'open', patientId: 'p-open' }]);
  });

  it('goes on with the open stay, on the values that it already had', async () => {
    const observations = [{ variable: 'heart_rate', hour: 30, value: 131 }];
    await service.feed({ caseId: 'open', observations, deliberate: true });
    const result = await eventually('a result at hour 30', async () => {
      const latest = await service.atRest('open');
      return latest.asOfHour === 30 && latest;
    });
    const [{ data }] = await eventsOf(result.deliberationId);
    const [{ data: before }] = await eventsOf(resultOf('open').deliberationId);
    expect(data.input.observations).toMatchObject([...before.input.observations, ...observations]);
    expect(result).toMatchObject({ status: 'completed', patientId: 'p-open' });
  });

  it('forks a result, and takes a new case, with the bundle that it trained', async () => {
    const fork = await service.atRest(await service.fork('finished', ['age=20']));
    const fresh = await service.atRest(await service.deliberate('mortality', syntheticStay(4)));
    const { bundle } = resultOf('finished');
    for (const result of [fork, fresh]) expect(result).toMatchObject({ status: 'completed', bundle });
  });

  it('keeps the hold and the erasure, and erases a patient that the release stored', async () => {
    const erase = async (target: object) =>
      (await service.request('POST', '/v1/erasures', { ...target, confirm: true })).status;
    const statusOf = async (id: string) => (await service.request('GET', `/v1/deliberations/${id}/events`)).status;
    expect([await erase({ caseId: 'held' }), await erase({ patientId: 'p-held' })]).toEqual([409, 409]);
    expect(await service.atRest('held')).toMatchObject({ status: 'completed' });
    expect(await statusOf('erased')).toBeGreaterThanOrEqual(404);

    await service.call('DELETE', '/v1/holds/held');
    expect(await erase({ patientId: 'p-held' })).toBe(200);
    expect(JSON.stringify(await eventsOf(resultOf('held').deliberationId))).not.toContain('heart_rate');
  });

  it('still has its access log', async () => {
    const { rows } = await service.call('GET', `/v1/accesses?deliberationId=${resultOf('finished').deliberationId}`);
    expect(rows).toContainEqual(expect.objectContaining({ action: 'export' }));
  });

  it('searches its corpus, and answers from it', async () => {
    const question = {
      question: 'Which drug treats absence seizures?',
      options: { A: 'Phenytoin', B: 'Ethosuximide' },
    };
    const id = await service.deliberate('board', question);
    expect(await service.atRest(id)).toMatchObject({ status: 'completed' });
    expect(JSON.stringify(await eventsOf(id))).toContain('Ethosuximide treats absence seizures.');
  });

  it('diagnoses with its graph, and compares the results with its own', async () => {
    await site.run([...DIAGNOSE, '-o', 'new.json', '--max-cases', '1']);
    const [[before], [now]] = [readJson('diagnosis-results.json').results, readJson('new.json').results];
    expect(now).toMatchObject({ completion_status: 'complete', graph: before.graph });
    expect(now.dialog_history.at(-1).kb_predictions).toContain('Malaria');
    const [, compared] = await jsonl('diagnose', '--compare', 'diagnosis-results.json', 'new.json');
    expect(compared.against_first.cases).toBe(1);
  });

  it('resumes a file of diagnoses', async () => {
    const [first] = readJson('diagnosis-results.json').results;
    await site.run([...DIAGNOSE, '--resume']);
    const { results } = readJson('diagnosis-results.json');
    expect(results).toMatchObject([first, { case_id: 'later', completion_status: 'complete' }]);
  });

  it('scores its board questions as before', async () => {
    await site.run(['answer', 'bank.jsonl', '--mode', 'rag', '--report', 'again.json']);
    expect(readJson('again.json')).toMatchObject({ modes: readJson('board-report.json').modes });
  });

  it('verifies its export against its key', async () => {
    const verdict = await jsonl('verify', '--file', 'export.json', '--key', '.consilium/keys/public-key.pem');
    expect(verdict).toMatchObject([{ ok: true, derived: 1 }]);
  });

  describeWithModel('with the text encoder', { encoder: 'minilm' }, () => {
    it('fuses a fork by the head that it trained', async () => {
      const [fork] = await jsonl('fork', 'with-head', '--set', 'lactate=9');
      expect(fork).toMatchObject({ status: 'completed', riskSource: 'experts+report' });
    });
  });

  it('verifies as a whole afterwards, under checkpoints of both releases', async () => {
    await service.stop();
    const [verdict] = await jsonl('verify', '--all');
    expect(verdict).toMatchObject({ ok: true, problems: [], erased: 2, notCheckpointed: 0, notes: [] });
    expect(verdict.derived).toBeGreaterThan(facts.results.length);
  });
}
