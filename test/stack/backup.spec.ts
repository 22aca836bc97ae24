// The steps of "Backup and restore" in docs/deployment.md, from one installation to another that shares nothing.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { WITHOUT_ENCODER } from '#test/cli';
import { startScriptedModel, type ScriptedEndpoint } from '#test/scripted-model';
import { eventually, gate, query, servers } from '#test/stack';
import { asLines, idsOf, syntheticCases } from '#test/stack-cases';
import { MORTALITY_STAGES } from '#test/stack-compose';
import { Deployment } from '#test/stack-deployment';
import { postgresFolder } from '../../infra/stack/programs';

jest.setTimeout(600_000);

const ONE_PARTITION = { CONSILIUM_KAFKA_PARTITIONS: '1' };
const WITHOUT_KAFKA = { CONSILIUM_KAFKA_BROKERS: '' };
let model: ScriptedEndpoint;
let lost: Deployment;
let restored: Deployment;
let finished, unfinished, later, result;

const postgres = async (program: string, ...args: string[]) =>
  promisify(execFile)(join(await postgresFolder(), program), args);
const copy = (from: string, to: string) => cpSync(from, to, { recursive: true });
const verify = async (env = {}) => (await restored.cli(['verify', '--all', '--format', 'jsonl'], env)).lines[0];

beforeAll(async () => {
  model = await startScriptedModel();
  const env = { ...model.env, ...WITHOUT_ENCODER, ...ONE_PARTITION };
  [lost, restored] = await Promise.all([Deployment.create(env), Deployment.create(env)]);
  [finished, unfinished, later] = await syntheticCases(3);
  const run = (stay) =>
    lost.cli(['run', lost.write('stay.json', JSON.stringify(stay)), '--format', 'jsonl'], WITHOUT_KAFKA);
  [result] = (await run(finished)).lines;

  // The backup is taken while one deliberation waits for the model, and the installation then goes on.
  const { open, opened } = gate();
  model.script.answer = () => opened.then(() => undefined);
  const running = run(unfinished);
  await eventually('calls in flight', () => model.inFlight > 0);
  const dump = join(restored.dir, 'consilium.dump');
  copy(join(lost.dir, 'keys'), join(restored.dir, 'keys'));
  await postgres('pg_dump', '--format=custom', `--file=${dump}`, lost.ownerUrl);
  copy(join(lost.dir, 'data'), join(restored.dir, 'data'));
  open();
  await running;
  copy(join(lost.dir, 'keys'), join(restored.dir, 'newer-keys'));
  await lost.close();

  await query(servers.databaseUrl, `DROP DATABASE ${restored.name}`);
  await query(servers.databaseUrl, `CREATE DATABASE ${restored.name} OWNER ${restored.name}`);
  await postgres('pg_restore', '--no-owner', '--no-privileges', `--dbname=${restored.ownerUrl}`, dump);
  await restored.migrate();
});

afterAll(async () => {
  if (lost && existsSync(lost.dir)) await lost.close();
  await restored?.close();
  await model.stop();
});

describe('a PostgreSQL backup, restored under other names', () => {
  it('verifies against the keys of the backup, and shows what was decided', async () => {
    const [verdict, shown] = await Promise.all([
      verify(),
      restored.cli(['show', finished.caseId, '--format', 'jsonl']),
    ]);
    expect(verdict).toMatchObject({ ok: true, derived: 2, notes: [] });
    expect(shown.lines).toEqual([{ ...result, status: 'completed' }]);
  });

  it('is known to be behind by newer keys, until their checkpoint is moved away', async () => {
    const keyDir = join(restored.dir, 'newer-keys');
    const env = { CONSILIUM_AUDIT_KEY_DIR: keyDir };
    const { ok, problems } = await verify(env);
    expect([ok, problems[0].difference]).toEqual([false, expect.stringContaining('the tail was cut')]);

    for (const file of readdirSync(keyDir)) if (file.startsWith('checkpoint-')) rmSync(join(keyDir, file));
    expect(await verify(env)).toMatchObject({ ok: true });
  });

  it('finishes what was unfinished, takes a new case, and signs both, on an empty Kafka', async () => {
    await restored.start(MORTALITY_STAGES);
    await restored.produce('cases', asLines([later]));
    await restored.predictions(idsOf([unfinished, later]));
    await restored.stopServices();

    expect([...(await restored.predictionsInLog()).values()]).toEqual([1, 1, 1]);
    expect(await verify()).toMatchObject({ ok: true, derived: 3, notCheckpointed: 0, notes: [] });
  });
});
