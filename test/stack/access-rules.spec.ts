import { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } from 'kafkajs';
import type { Platform } from '#platform';
import { check } from '#platform/bus/check';
import { kafka, publishCases } from '#platform/bus/kafka';
import { startStages, type RunningStages } from '#stages';
import { WITHOUT_ENCODER, workspace } from '#test/cli';
import { openTestPlatform } from '#test/platform';
import { eventually, freshDatabase, servers, uniqueName } from '#test/stack';
import { syntheticCases } from '#test/stack-cases';
import { consume, deleteTopics, withAdmin } from '#test/stack-kafka';
import { LocalStack } from '../../infra/stack/local-stack';

const prefix = uniqueName();
const OPERATIONS = {
  Read: AclOperationTypes.READ,
  Write: AclOperationTypes.WRITE,
  DescribeConfigs: AclOperationTypes.DESCRIBE_CONFIGS,
};
let database: Awaited<ReturnType<typeof freshDatabase>>;
let platform: Platform;
let stages: RunningStages;
let printed: any[];

const kafkaLine = async () => (await check(platform))[0]!;

/** As an administrator would, from what the command printed. */
const create = (topics: any[]) =>
  withAdmin((admin) =>
    admin.createTopics({
      waitForLeaders: false,
      topics: topics.map(({ topic, partitions, config }) => ({
        topic,
        numPartitions: partitions,
        configEntries: Object.entries<string>(config).map(([name, value]) => ({ name, value })),
      })),
    }),
  );

const allow = (rules: any[]) =>
  withAdmin((admin) =>
    admin.createAcls({
      acl: rules.flatMap(({ principal, resource, name, pattern, operations }) =>
        operations.map((operation) => ({
          principal,
          host: '*',
          resourceType: AclResourceTypes[resource.toUpperCase()],
          resourceName: name,
          resourcePatternType: ResourcePatternTypes[pattern.toUpperCase()],
          operation: OPERATIONS[operation],
          permissionType: AclPermissionTypes.ALLOW,
        })),
      ),
    }),
  );

beforeAll(async () => {
  database = await freshDatabase();
  const { brokers, caFile, username, password } = LocalStack.find(servers.folder)!.kafka.restricted;
  const env = {
    ...WITHOUT_ENCODER,
    CONSILIUM_LOG_LEVEL: 'silent',
    CONSILIUM_DATABASE_URL: database.url,
    CONSILIUM_KAFKA_BROKERS: brokers,
    CONSILIUM_KAFKA_CA_FILE: caFile,
    CONSILIUM_KAFKA_SASL_MECHANISM: 'plain',
    CONSILIUM_KAFKA_USERNAME: username,
    CONSILIUM_KAFKA_PASSWORD: password,
    CONSILIUM_KAFKA_TOPIC_PREFIX: prefix,
    CONSILIUM_KAFKA_PARTITIONS: '1',
  };
  printed = (await (await workspace(env)).run(['topics', '--format', 'jsonl'])).lines;
  platform = await openTestPlatform({}, env, 'service');
});

afterAll(async () => {
  await stages?.stop();
  await platform?.close();
  await database?.drop();
  await deleteTopics(prefix);
});

describe('an account with only the rights that `topics` prints', () => {
  it('fails `check` for as long as a topic is missing or wrongly made', async () => {
    const topics = printed.filter(({ kind }) => kind === 'topic');
    const current = topics.find(({ topic }) => topic.endsWith('.risk.current'));
    await allow(printed.filter(({ kind }) => kind === 'rule'));
    await create(topics.filter((topic) => topic !== current));
    const lineThatHas = (words: string) =>
      eventually(words, async () => {
        const line = await kafkaLine();
        return line.detail.includes(words) && line;
      });

    expect(await lineThatHas(`this account: ${current.topic}. `)).toMatchObject({
      ok: false,
      detail: expect.stringContaining('TOPIC_AUTHORIZATION_FAILED'),
      fix: expect.stringContaining('consilium topics'),
    });
    await create([{ ...current, config: {} }]);
    expect(await lineThatHas(`not compacted: ${current.topic}`)).toMatchObject({ ok: false });
    await withAdmin((admin) => admin.deleteTopics({ topics: [current.topic] }));
    await create([current]);
    expect(await lineThatHas('every topic exists')).toMatchObject({ ok: true });
  });

  it('takes a case to its result, forks it, and lists and redrives a dead letter', async () => {
    stages = await startStages(platform);
    const [sent] = await syntheticCases(1);
    await publishCases(platform, [
      { caseId: sent!.caseId, body: JSON.stringify(sent) },
      { caseId: 'cut', body: '{' },
    ]);
    const { value } = await eventually('the result', async () => (await consume(`${prefix}.risk.current`))[0]);
    const { caseId, deliberationId } = JSON.parse(value!);
    expect(caseId).toBe(sent!.caseId);

    const fork = await platform.audit.fork(deliberationId, { set: ['lactate=none'] }, 'tester');
    expect(await platform.deliberations.awaitResult(fork.id)).toMatchObject({ status: 'completed' });
    const { deadLetters } = await platform.use(kafka);
    await deadLetters.redrive(await deadLetters.list());
    expect((await deadLetters.list())[0]).toMatchObject({ bytes: 1, redriven: true });

    expect(await stages.health()).toMatchObject({ ready: true });
    expect(await check(platform)).toMatchObject([
      { ok: true },
      { ok: true, detail: expect.stringMatching(/fusion x1/) },
    ]);
    expect(await platform.audit.verify()).toMatchObject({ ok: true });
  });

  it('can make no other topic', async () => {
    const stray = { topic: 'stray', key: null, value: '', headers: {} };
    await stages.stop();
    await expect((await platform.use(kafka)).publish([stray])).rejects.toThrow('TOPIC_AUTHORIZATION_FAILED');
  });
});
