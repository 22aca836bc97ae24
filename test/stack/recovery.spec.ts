import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'pg';
import { WITHOUT_ENCODER } from '#test/cli';
import { startScriptedModel, type ScriptedEndpoint } from '#test/scripted-model';
import { eventually, gate } from '#test/stack';
import { asLines, idsOf, syntheticCases } from '#test/stack-cases';
import { MORTALITY_STAGES } from '#test/stack-compose';
import { Deployment } from '#test/stack-deployment';
import { deleteTopics } from '#test/stack-kafka';
import type { Service } from '#test/stack-service';
import { LocalStack } from '../../infra/stack/local-stack';

jest.setTimeout(600_000);

const MAX_OPEN = 3;
let model: ScriptedEndpoint;
let deployment: Deployment;
let service: Service;

/** Keeps every model call waiting, until the function that it returns is called. */
function holdModel(): () => void {
  const { open, opened } = gate();
  model.script.answer = () => opened.then(() => undefined);
  return open;
}

const countRunning = async () => (await deployment.sql(`SELECT 1 FROM streams WHERE status = 'running'`)).length;

beforeAll(async () => {
  model = await startScriptedModel();
  deployment = await Deployment.create({ ...model.env, ...WITHOUT_ENCODER, CONSILIUM_MAX_OPEN: String(MAX_OPEN) });
  service = await deployment.start(MORTALITY_STAGES);
});

afterAll(async () => {
  await deployment?.close();
  await model.stop();
});

describe('a running platform', () => {
  it('leaves a burst on its topic while maxOpen deliberations are runnable', async () => {
    const release = holdModel();
    const cases = await syntheticCases(8);
    await deployment.produce('cases', asLines(cases), '-p', '0');
    const backlog = `topic="${deployment.name}.cases"} ${cases.length - MAX_OPEN}\n`;
    await eventually('the backlog', async () => (await service.metrics()).includes(backlog));
    await sleep(1000);

    expect(await countRunning()).toBe(MAX_OPEN);
    expect((await service.probe('/readyz')).status).toBe(200);
    release();
    await deployment.predictions(idsOf(cases));
  });

  it('on SIGTERM records the calls in flight and ends well, and its successor repeats none', async () => {
    const release = holdModel();
    const cases = await syntheticCases(MAX_OPEN + 2);
    await deployment.produce('cases', asLines(cases));
    await eventually('calls in flight', () => model.inFlight > 0);

    const exited = service.stop('SIGTERM');
    await eventually('the drain', async () =>
      (await service.probe('/readyz')).problems.includes('the service is stopping'),
    );
    release();
    expect(await exited).toBe(0);
    expect(await countRunning()).toBeGreaterThan(0);

    service = await deployment.start(MORTALITY_STAGES);
    await deployment.predictions(idsOf(cases));
    expect(model.received).toBe(await deployment.recordedModelCalls());
  });

  it('publishes outbox rows that commit out of order, and is not held up by one that rolls back', async () => {
    const [{ id }] = await deployment.sql('SELECT id FROM streams LIMIT 1');
    const insert = (name: string) =>
      `INSERT INTO outbox (id, stream_id, sequence, topic, due) VALUES ('${name}', '${id}', 1, 'wake.fusion', '{}')`;
    const published = async () => (await deployment.consume('wake')).map(({ headers }) => headers.ce_id);
    const [slow, doomed] = [new Client(deployment.superuserUrl), new Client(deployment.superuserUrl)];
    try {
      await Promise.all([slow.connect(), doomed.connect()]);
      await doomed.query(`BEGIN; ${insert('doomed')}`);
      await slow.query(`BEGIN; ${insert('slow')}`);
      await deployment.sql(insert('quick'));
      await eventually('the later row', async () => (await published()).includes('quick'));

      await doomed.query('ROLLBACK');
      await slow.query('COMMIT');
      await eventually('the earlier row', async () => (await published()).includes('slow'));
      expect(await published()).not.toContain('doomed');
    } finally {
      await Promise.all([slow.end(), doomed.end()]);
    }
  });

  it('loses no accepted case when every internal topic is deleted with their messages on it', async () => {
    await service.stop();
    const front = await deployment.start(['intake', 'evidence']);
    const cases = await syntheticCases(MAX_OPEN + 2);
    const alreadyBuilt = (await deployment.consume('evidence.built')).length;
    await deployment.produce('cases', asLines(cases));
    await eventually(
      'messages that nobody has read',
      async () => (await deployment.consume('evidence.built')).length >= alreadyBuilt + MAX_OPEN,
    );

    const kept = ['cases', 'observations', 'prediction.fused', 'dead-letter'];
    expect(await deleteTopics(deployment.name, kept)).toBeGreaterThan(8);
    await deployment.start(MORTALITY_STAGES.slice(2));

    await deployment.predictions(idsOf(cases));
    expect(new Set((await deployment.predictionsInLog()).values())).toEqual(new Set([1]));
    expect(model.received).toBe(await deployment.recordedModelCalls());
    await front.ready();
  });
});

describe('a service whose broker is not there', () => {
  const folder = LocalStack.folderOf('newborn');
  afterAll(() => LocalStack.find(folder)?.destroy());

  it('is not healthy until a brand-new broker appears, nor once that has gone', async () => {
    await deployment.stopServices();
    await LocalStack.find(folder)?.destroy();
    const { kafka } = await LocalStack.findOrCreate(folder);
    const env = { CONSILIUM_KAFKA_BROKERS: kafka.brokers, CONSILIUM_KAFKA_PARTITIONS: '1' };
    const routing = await deployment.launchComposed('routing', env).listening();
    const saysWhy = async () => {
      const { status, problems } = await routing.probe('/healthz');
      return status === 503 && /routing is not consuming: .*(ECONNREFUSED|connect)/i.test(problems.join());
    };
    await eventually('a cause', saysWhy);
    const check = await deployment.cli(['check'], env);
    expect([check.status === 0, check.stdout]).toEqual([false, expect.stringContaining('CONSILIUM_KAFKA_BROKERS')]);

    await kafka.start();
    await routing.ready();
    await kafka.stop('SIGKILL');
    await eventually('a cause', saysWhy);
    expect(await routing.stop()).toBe(0);
  });
});
