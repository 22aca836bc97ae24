import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { finished, WITHOUT_ENCODER } from '#test/cli';
import { hl7At, pulse } from '#test/feed-messages';
import { fieldOf, frame, MllpSender } from '#test/mllp';
import { projectRoot } from '#test/project-root';
import { eventually, servers } from '#test/stack';
import { Deployment } from '#test/stack-deployment';
import type { Service } from '#test/stack-service';
import { LAB_MAPPING, scriptedRegistry, STREAMS } from '#test/stream-fixtures';
import { mllpSend } from '../../infra/stack/programs';

jest.setTimeout(600_000);

let registry: Awaited<ReturnType<typeof scriptedRegistry>>;
let deployment: Deployment;
let intake: Service;
let mllp: Service;

beforeAll(async () => {
  registry = await scriptedRegistry();
  deployment = await Deployment.create({ ...WITHOUT_ENCODER, CONSILIUM_SCHEMA_REGISTRY_URL: registry.url });
  const mapping = { CONSILIUM_INPUT_MAPPING: deployment.write('mapping.yaml', LAB_MAPPING) };
  [intake, mllp] = await Promise.all([
    deployment.start(['gateway', 'intake'], mapping),
    deployment.launchComposed('mllp', { CONSILIUM_MLLP_PORT: '0' }).ready(),
  ]);
});

afterAll(async () => {
  await deployment.close();
  registry.close();
});

const stayOf = async (caseId: string): Promise<any> => (await fetch(`${intake.url}/v1/stays/${caseId}`)).json();
const valuesOf = async (caseId: string) => (await stayOf(caseId)).observations?.map(({ value }: any) => value) ?? [];

async function sendWithPython(...args: string[]) {
  const env = { ...process.env, PYTHONUNBUFFERED: '1' };
  return spawn(await mllpSend(), ['-p', String(mllp.portOf('mllp')), ...args, '127.0.0.1'], { env });
}

it("takes the manual's example from Python's client, and another service assesses it", async () => {
  const { stdout } = await finished(
    await sendWithPython('--loose', '-f', join(projectRoot, 'docs/examples/icu-feed.hl7')),
  );
  expect(stdout.match(/MSA\|.*/g)).toEqual(['MSA|AA|1', 'MSA|AA|2', 'MSA|AA|3']);
  await eventually('a risk', async () => (await stayOf('v-1')).trajectory.length > 0);
  expect(await valuesOf('v-1')).toEqual([4.2]);
  expect(await mllp.metrics()).toContain('consilium_mllp_passed_over_total{ward="4WEST"} 1');
});

it('refuses a message that always meets a fault of its own only once that is a dead letter', async () => {
  const text = pulse(1, 80, { visit: 'unlucky', ward: 'MICU', admitted: hl7At(0) });
  await deployment.sql(`ALTER TABLE subjects ADD CONSTRAINT unlucky CHECK (case_id <> 'unlucky')`);
  const codes: unknown[] = [];
  while (codes.length < 5) codes.push(fieldOf(await (await MllpSender.to(mllp.portOf('mllp'))).send(text), 'MSA', 1));
  expect(codes).toEqual(['AR', 'AR', 'AR', 'AR', 'AE']);
  await deployment.sql('ALTER TABLE subjects DROP CONSTRAINT unlucky');
  expect((await deployment.cli(['dead-letter', 'redrive', '--all'])).status).toBe(0);
  await eventually('its value', async () => (await valuesOf('unlucky')).includes(80));
});

it('loses nothing that it acknowledged when it is killed mid-stream', async () => {
  const sent = { visit: 'killed', ward: 'MICU', admitted: hl7At(0) };
  const values = Array.from({ length: 400 }, (_, at) => (500 + at) / 10);
  const file = join(deployment.dir, 'feed.mllp');
  writeFileSync(file, Buffer.concat(values.map((value, at) => frame(pulse(1 + at / 30, value, sent)))));
  const client = await sendWithPython('-f', file);
  let answers = '';
  const acknowledged = () => answers.match(/MSA\|AA/g)?.length ?? 0;
  client.stdout.on('data', (text) => ((answers += text), acknowledged() >= 20 && void mllp.stop('SIGKILL')));
  await once(client, 'close');
  expect(acknowledged()).toBeGreaterThanOrEqual(20);
  expect(acknowledged()).toBeLessThan(values.length);
  // A value is acknowledged once it is stored, and shown once the other service has looked at it.
  const running = `SELECT 1 FROM streams WHERE workflow = 'stay' AND status = 'running'`;
  await eventually('the stay to be assessed', async () => (await deployment.sql(running)).length === 0);
  expect((await valuesOf('killed')).slice(0, acknowledged())).toEqual(values.slice(0, acknowledged()));
});

it('waits for a registry that is down, and sets aside only Protobuf', async () => {
  const bytes = (encoded: string | null) => (encoded === null ? null : Buffer.from(encoded, 'base64'));
  const { header, protobuf } = STREAMS.framed;
  const messages = [
    ...STREAMS.changes
      .filter(({ table }: any) => table === 'stays' || table === 'labs')
      .map(({ avro }: any) => ({ key: 'row', value: bytes(avro) })),
    { key: 'row', value: bytes(header.value), headers: { __value_schema_id: bytes(header.headers.__value_schema_id) } },
    { key: 'row', value: bytes(protobuf.value) },
  ];
  registry.fault = 503;
  const kafka = new Kafka({
    brokers: servers.kafkaBrokers.split(','),
    logLevel: logLevel.NOTHING,
    connectionTimeout: 10_000,
  });
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
  await producer.send({ topic: `${deployment.name}.observations`, messages }).finally(() => producer.disconnect());
  // More attempts than an unknown error gets.
  await eventually('six requests', () => registry.requests.length >= 6);
  expect((await intake.probe('/readyz')).problems).toEqual([expect.stringContaining('Schema Registry')]);
  registry.fault = 0;

  const letters = await eventually('a dead letter', async () => {
    const all = await deployment.consume('dead-letter');
    const found = all.filter(({ headers }) => !headers['dead-letter-group'].endsWith('mllp'));
    return found.length > 0 && found;
  });
  expect(letters.map(({ headers }) => headers['dead-letter-cause'])).toEqual([expect.stringContaining('Protobuf')]);
  expect([await valuesOf('s-1'), await valuesOf('f-1')]).toEqual([[1.234], [4.25]]);
});
