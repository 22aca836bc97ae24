// Replicas that share PostgreSQL and Kafka, and no disk: each has a new data folder, and its own copy of the signing key.
import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { graphs } from '#diagnosis/host/graph/port';
import { attachFault } from '#engine';
import { ApiKeys, openKeys, SharedKeys, startGateway } from '#gateway';
import { pinBundle } from '#mortality/host/experts';
import type { Mode, Platform } from '#platform';
import { seal } from '#platform/audit/sealer';
import { CheckpointTopic } from '#platform/bus/checkpoint-topic';
import { startStages, type RunningStages } from '#stages';
import { WITHOUT_ENCODER } from '#test/cli';
import { scratchFolder } from '#test/data-folder';
import { openTestPlatform } from '#test/platform';
import { bundleNamed } from '#test/renamed-bundle';
import { serviceDatabase } from '#test/service-database';
import { eventually, gate, query, servers, uniqueName } from '#test/stack';
import { syntheticCases } from '#test/stack-cases';
import { deleteTopics, withAdmin } from '#test/stack-kafka';
import { freezableLink } from '#test/stack-link';

const store = serviceDatabase();
const prefix = uniqueName();
const signingKey = generateKeyPairSync('ed25519');
const opened: { platform: Platform; stages?: RunningStages }[] = [];

async function replica(services?: string[], env = {}, mode: Mode = 'service') {
  const keyDir = scratchFolder();
  writeFileSync(join(keyDir, 'signing-key.pem'), signingKey.privateKey.export({ type: 'pkcs8', format: 'pem' }));
  writeFileSync(join(keyDir, 'public-key.pem'), signingKey.publicKey.export({ type: 'spki', format: 'pem' }));
  const all = {
    ...WITHOUT_ENCODER,
    CONSILIUM_LOG_LEVEL: 'silent',
    CONSILIUM_DATABASE_URL: store.env.CONSILIUM_DATABASE_URL,
    CONSILIUM_KAFKA_BROKERS: servers.kafkaBrokers,
    CONSILIUM_KAFKA_TOPIC_PREFIX: prefix,
    CONSILIUM_KAFKA_PARTITIONS: '1',
    CONSILIUM_AUDIT_KEY_DIR: keyDir,
    CONSILIUM_GATEWAY_PORT: '0',
    ...env,
  };
  const platform = await openTestPlatform({}, all, mode);
  const running = { platform, stages: services && (await startStages(platform, services)) };
  opened.push(running);
  return running;
}

async function stopAll(): Promise<void> {
  await Promise.all(
    opened.splice(0).map(async ({ platform, stages }) => {
      await stages?.stop();
      await platform.close();
    }),
  );
}

const submit = async ({ deliberations }: Platform) =>
  (await deliberations.submit('mortality', (await syntheticCases(1))[0])).id;

afterEach(stopAll);
afterAll(() => deleteTopics(prefix));

it('ends work under the bundle that it began with, on replicas that have never had that bundle', async () => {
  const begun: { id: string; bundle: string }[] = [];
  for (const folder of ['older', 'newer'].map((name) => bundleNamed(name))) {
    const { platform } = await replica([], { CONSILIUM_BUNDLE: folder });
    begun.push({ id: await submit(platform), bundle: (await pinBundle(platform)).id });
    await stopAll();
    rmSync(folder, { recursive: true });
  }
  const { platform } = await replica(['evidence', 'routing', 'consultation', 'consensus', 'fusion']);

  const results = await Promise.all(begun.map(({ id }) => platform.deliberations.awaitResult(id)));
  expect(results).toMatchObject(begun.map(({ bundle }) => ({ status: 'completed', bundle })));
  expect(results[0]!.bundle).not.toBe(results[1]!.bundle);
  const auditor = await replica(undefined, {}, 'command');
  expect(await auditor.platform.audit.verify({ deep: true })).toMatchObject({ ok: true, derived: 2 });
});

it("gives every replica a graph that one imported, and an earlier release's once it is copied", async () => {
  const graph = (disease: string) => ({
    formatVersion: 1 as const,
    modelWritten: false,
    diseases: [{ id: disease, name: disease, findings: ['fever'] }],
    synonyms: {},
  });
  const { platform: onDisk } = await replica(undefined, { CONSILIUM_DATABASE_URL: '' });
  await (await onDisk.use(graphs)).store.add('earlier', graph('Malaria'));
  const one = await (await replica(undefined, { CONSILIUM_DATA_DIR: onDisk.settings.dataDir })).platform.use(graphs);
  const other = await (await replica()).platform.use(graphs);
  const search = async () =>
    other.perform({ kind: 'graph', graph: await other.pin(), terms: ['fever'], limit: 1 }, { signal: onDisk.closing });

  expect(await one.store.shareFolder()).toEqual(['earlier']);
  expect(await search()).toMatchObject({ candidates: [{ name: 'Malaria' }] });
  await one.store.add('later', graph('Influenza'));
  expect(await search()).toMatchObject({ candidates: [{ name: 'Influenza' }] });
  await one.store.remove('later');
  expect(await other.store.names()).toEqual(['starter', 'earlier']);
});

it('honours a key, and its revocation, at once on a gateway that shares no file with the command', async () => {
  const [{ platform, stages }, { platform: command }] = [await replica([]), await replica()];
  const gateway = await startGateway(platform, stages!);
  const statusWith = async (key: string) =>
    (await fetch(`${gateway.url}/v1/deliberations`, { headers: { authorization: `Bearer ${key}` } })).status;
  try {
    const filed = new ApiKeys(command.settings).create('from the file', ['read']);
    const keys = await openKeys(command);
    const key = await keys.create('ward', ['read']);
    expect([await statusWith(key), await statusWith(filed)]).toEqual([200, 401]);
    await expect(keys.create('from the file', ['read'])).rejects.toThrow('already named');

    await keys.revoke('ward');
    await (await SharedKeys.open(command)).shareFile();
    expect([await statusWith(key), await statusWith(filed)]).toEqual([401, 200]);
    expect(JSON.stringify(await query(store.owner.databaseUrl, 'TABLE api_keys'))).not.toContain(key.slice(4));
  } finally {
    await gateway.stop();
  }
});

it('leaves the work of a replica whose link to PostgreSQL freezes to another, and takes it back', async () => {
  const link = await freezableLink(store.env.CONSILIUM_DATABASE_URL!);
  const hasClaimed = gate();
  const env = { CONSILIUM_DATABASE_URL: link.url, CONSILIUM_DATABASE_SILENCE_SECONDS: '3' };
  const [frozen, { platform: front }] = [await replica(['evidence'], env), await replica([])];
  const id = await submit(front);
  const detach = attachFault('append.before', () => (link.freeze(), detach(), hasClaimed.open()));
  try {
    await hasClaimed.opened;
    const { platform: other } = await replica(['evidence']);
    const isBuilt = async () => (await other.deliberations.events(id)).some(({ type }) => type === 'evidence.built');
    await eventually('the other replica to go on', isBuilt, { limitMs: 60_000 });
    const members = async () =>
      (await withAdmin((admin) => admin.describeGroups([`${prefix}.evidence`]))).groups[0]!.members.length;
    await eventually('the first to leave its group', async () => (await members()) === 1, { limitMs: 60_000 });
    expect(await frozen.stages!.health()).toMatchObject({ live: true, ready: false });

    link.thaw();
    await eventually('the first to be back', async () => (await frozen.stages!.health()).ready);
    const built = await query(store.owner.databaseUrl, `SELECT 1 FROM events WHERE stream_id = $1 AND type = $2`, [
      id,
      'evidence.built',
    ]);
    expect(built).toHaveLength(1);
  } finally {
    link.thaw();
    await stopAll();
    link.close();
  }
});

describe('the newest checkpoint', () => {
  const fresh = async () => (await replica(undefined, {}, 'command')).platform;

  it('is taken from the topic only where a key of the installation has signed it', async () => {
    const platform = await fresh();
    await seal(platform, { always: true });
    const topic = CheckpointTopic.of(platform)!;
    const [newest] = (await topic.read()).sort((a, b) => b.number - a.number);
    await topic.keep({ ...newest!, number: newest!.number + 1, body: `${newest!.body} ` });
    expect(await (await fresh()).audit.verify()).toMatchObject({ ok: true, notes: [] });
  });

  it('shows a new replica that the database was rolled back, until that is accepted', async () => {
    await seal(await fresh(), { always: true });
    await query(
      store.owner.databaseUrl,
      'DELETE FROM checkpoints WHERE number = (SELECT max(number) FROM checkpoints)',
    );
    const platform = await fresh();
    const warnings: string[] = [];
    platform.signals.on('warning', (warning) => warnings.push(warning));
    expect(readdirSync(platform.settings.audit.keyDir!)).toHaveLength(2);

    await seal(platform, { always: true });
    expect(warnings).toEqual([expect.stringContaining('consilium checkpoint forget')]);
    expect(await platform.audit.verify()).toMatchObject({
      ok: false,
      problems: [{ difference: expect.stringContaining('is missing from the database') }],
    });
    await platform.audit.forgetCheckpoint('tester');
    expect(await (await fresh()).audit.verify()).toMatchObject({ ok: true, notes: [] });
  });
});
