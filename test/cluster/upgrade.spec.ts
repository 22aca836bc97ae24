// The steps of "Upgrading" in docs/deployment.md, from the real last release with work in flight.
// TEST_RELEASE may name a built folder.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { WITHOUT_ENCODER } from '#test/cli';
import { scratchFolder } from '#test/data-folder';
import { projectRoot } from '#test/project-root';
import { bundleNamed } from '#test/renamed-bundle';
import { startScriptedModel, type ScriptedEndpoint } from '#test/scripted-model';
import { eventually, freshDatabase, gate, query, servers, uniqueName } from '#test/stack';
import { asLines, idsOf, syntheticCases } from '#test/stack-cases';
import { consume, deleteTopics, produce } from '#test/stack-kafka';
import { buildOf } from '../released/build';
import type { Service } from '../released/service';
import { Site } from '../released/site';

jest.setTimeout(900_000);

const prefix = uniqueName();
const { open, opened } = gate();
let model: ScriptedEndpoint;
let database: Awaited<ReturnType<typeof freshDatabase>>;
let env: NodeJS.ProcessEnv;
let old: Site;
let service: Service;
let key: string;
let cases: Awaited<ReturnType<typeof syntheticCases>>;
let finished: any;
let questionId: string;

const jsonl = async (site: Site, ...args: string[]) => (await site.run([...args, '--format', 'jsonl'])).lines;

beforeAll(async () => {
  const { folder } = buildOf(process.env.TEST_RELEASE ?? 'efff823');
  [model, database, cases] = await Promise.all([startScriptedModel(), freshDatabase(), syntheticCases(6)]);
  env = {
    ...WITHOUT_ENCODER,
    ...model.env,
    CONSILIUM_DATABASE_URL: database.url,
    CONSILIUM_KAFKA_BROKERS: servers.kafkaBrokers,
    CONSILIUM_KAFKA_TOPIC_PREFIX: prefix,
    CONSILIUM_KAFKA_PARTITIONS: '1',
    CONSILIUM_KAFKA_SESSION_TIMEOUT_SECONDS: '10',
    CONSILIUM_ELASTICSEARCH_URL: servers.elasticsearchUrl,
    CONSILIUM_ELASTICSEARCH_INDEX_PREFIX: prefix,
  };
  old = new Site(folder, { ...env, CONSILIUM_BUNDLE: bundleNamed('its own', join(folder, 'assets/bundle')) });
  key = (await old.run(['keys', 'create', 'ward', '--role', 'admin'])).stdout.trim();
  await old.run(['graph', 'add', old.write('tropical.csv', 'disease,finding\nMalaria,fever\n')]);
  service = Object.assign(await old.serve(), { key });
  finished = await service.atRest(await service.deliberate('mortality', cases[0]!));
  // The release makes its signing key at its first checkpoint, which an export brings forward.
  await old.run(['export', finished.deliberationId, '--out', 'first.json']);

  // Three cases and a question wait for the model. The question's own topic is one that the new release does not read.
  model.script.answer = () => opened.then(() => undefined);
  await produce(`${prefix}.cases`, asLines(cases.slice(1, 4)));
  const question = { question: 'Which lactate defines septic shock?', options: { A: 'Above 2', B: 'Above 20' } };
  questionId = (await service.call('POST', '/v1/cases?workflow=board', question)).deliberationId;
  const waiting = `SELECT 1 FROM streams WHERE due && '{consultation,board}'`;
  await eventually('work in flight', async () => (await query(database.url, waiting)).length === 4);
});

afterAll(async () => {
  await service?.stop('SIGKILL');
  await Promise.all([model?.stop(), database?.drop(), deleteTopics(prefix)]);
  const indices = await (await fetch(`${servers.elasticsearchUrl}/${prefix}*/_alias`)).json();
  for (const index of Object.keys(indices as object)) {
    await fetch(`${servers.elasticsearchUrl}/${index}`, { method: 'DELETE' });
  }
});

it('refuses to migrate while a service of the release runs, which goes on unharmed', async () => {
  const { stderr } = await new Site(projectRoot, env).run(['migrate'], { statuses: [2] });
  expect(stderr).toMatch(/earlier release .* connected/);
  expect(await service.atRest(finished.deliberationId)).toEqual(finished);
});

it('finishes all that was in flight or still on a topic, on a new disk and under the bundle that each began with', async () => {
  await service.stop('SIGKILL');
  await produce(`${prefix}.cases`, asLines(cases.slice(4)));
  open();
  const { stdout } = await new Site(projectRoot, env, old.dir).run(['migrate', '--from-disk']);
  expect(stdout).toContain(`bundle ${finished.bundle}, graph tropical, key "ward"`);

  const keyDir = scratchFolder();
  cpSync(join(old.dir, '.consilium/keys'), keyDir, { recursive: true });
  const site = new Site(projectRoot, { ...env, CONSILIUM_AUDIT_KEY_DIR: keyDir });
  service = Object.assign(await site.serve(), { key });
  const results = await eventually('every result', async () => {
    const published = (await consume(`${prefix}.prediction.fused`)).map(({ value }) => JSON.parse(value!));
    const found = idsOf(cases).map((id) => published.find(({ caseId }) => caseId === id));
    return found.every(Boolean) && found;
  });
  expect(results.map(({ bundle }) => bundle === finished.bundle)).toEqual([true, true, true, true, false, false]);
  expect(await service.atRest(questionId)).toMatchObject({ status: 'completed' });

  await service.stop();
  expect(await jsonl(site, 'graph', 'list')).toMatchObject([{ name: 'starter' }, { name: 'tropical' }]);
  expect(await jsonl(site, 'verify', '--all')).toMatchObject([{ ok: true, trusted: true, notCheckpointed: 0 }]);
});

it('is then refused by the release', async () => {
  expect((await old.run(['list'], { statuses: [2] })).stderr).toContain('upgrade Consilium');
});
