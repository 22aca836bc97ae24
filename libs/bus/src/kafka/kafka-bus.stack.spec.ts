import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import Broker from 'kafkajs/src/broker';
import { attachFault, InputError, TooLargeError } from '#engine';
import { describeBusContract, listen, message, silentLogger, text } from '#test/bus-contract';
import { eventually, gate, servers, uniqueName } from '#test/stack';
import { consume, deleteTopics, produce, runWithInput, withAdmin } from '#test/stack-kafka';
import { kafkaCommand } from '../../../../infra/stack/kafka';
import { LocalStack } from '../../../../infra/stack/local-stack';
import type { Delivery } from '../bus';
import { kafkaSettingsSchema } from '../settings';
import { createClient, loadKafkajs } from './client';
import { KafkaBus } from './kafka-bus';

const NOT_LEADER_FOR_PARTITION = 6;
const prefix = uniqueName();
const opened: KafkaBus[] = [];

async function open(settings = {}, topics: string[] = [], logger = silentLogger) {
  const all = { brokers: [servers.kafkaBrokers], topicPrefix: prefix, partitions: 1, window: 4, ...settings };
  const specs = topics.map((name) => ({ name }));
  opened.push(await KafkaBus.open(kafkaSettingsSchema.parse(all), specs, logger));
  return opened.at(-1)!;
}

const lagOf = async (bus: KafkaBus, topic: string) =>
  (await bus.describe([{ group: topic, topics: [topic] }])).groups[0]?.lags[0]?.lag;

afterEach(() => Promise.all(opened.splice(0).map((bus) => bus.close())));
afterAll(() => deleteTopics(prefix));

describe('the Kafka bus', () => describeBusContract(open));

describe('offsets', () => {
  it('are committed only up to the oldest unfinished message, where a successor then begins', async () => {
    const bus = await open({ drainSeconds: 0 });
    const first = await listen(bus, 'commit', ({ value }) => text(value) === 'c' && gate().opened);
    await bus.publish([...'abcde'].map((value) => message('commit', 'k', value)));
    await first.hasFinished(4);
    await eventually('the commit', async () => (await lagOf(bus, 'commit')) === 3);
    await first.listener.close();

    const second = await listen(bus, 'commit');
    await second.hasFinished(3);
    expect(second.finished).toEqual([...'cde']);
    await eventually('no lag', async () => (await lagOf(bus, 'commit')) === 0);
  });

  it('that a crash keeps from being committed bring their messages again, and lose none', async () => {
    const bus = await open();
    const crashed = gate();
    const detach = attachFault('offset-commit.before', () => (crashed.open(), Promise.reject(new Error('crash'))));
    try {
      const first = await listen(bus, 'crashed');
      await bus.publish([...'ab'].map((value) => message('crashed', 'k', value)));
      await Promise.all([first.hasFinished(2), crashed.opened]);
      await first.listener.close();
    } finally {
      detach();
    }
    const second = await listen(bus, 'crashed');
    await second.hasFinished(2);
    expect(second.finished).toEqual([...'ab']);
    await eventually('no lag', async () => (await lagOf(bus, 'crashed')) === 0);
  });

  it('that cannot be committed are logged once, and made up for', async () => {
    const warn = jest.fn();
    const bus = await open({}, [], { ...silentLogger, warn });
    const refusal = new Error('Not authorized to access group');
    const commit = jest.spyOn(Broker.prototype, 'offsetCommit').mockRejectedValue(refusal);
    try {
      await listen(bus, 'refused');
      await bus.publish([message('refused', 'k', 'a')]);
      await eventually('two commits', () => commit.mock.calls.length >= 2);
    } finally {
      commit.mockRestore();
    }
    await eventually('no lag', async () => (await lagOf(bus, 'refused')) === 0);
    expect(warn.mock.calls.filter(([, words]) => words.startsWith('Offsets'))).toEqual([
      [{ group: 'refused', cause: refusal.message }, expect.stringContaining('cannot be committed')],
    ]);
  });

  it('are not committed for a partition that has gone to another member', async () => {
    const [leaving, taking] = [gate(), gate()];
    const bus = await open({ partitions: 2 }, ['revoked']);
    await bus.createTopics();
    const first = await listen(bus, 'revoked', () => leaving.opened);
    for (const partition of ['0', '1']) await produce(`${prefix}.revoked`, [partition], '-p', partition);
    await eventually('both messages', () => first.started.length === 2);

    const second = await listen(await open(), 'revoked', () => taking.opened);
    await eventually('the rebalance', () => second.started.length === 1 && first.started.length === 3);
    leaving.open();
    await first.hasFinished(3);
    await first.listener.close();
    expect(await lagOf(bus, 'revoked')).toBe(1);
    taking.open();
    await eventually('no lag', async () => (await lagOf(bus, 'revoked')) === 0);
  });
});

describe('a consumer', () => {
  it('stays in its group while a full window outlasts the session timeout', async () => {
    const joins: string[] = [];
    const logger = { ...silentLogger, info: (_: object, words: string) => void joins.push(words) };
    const bus = await open({ sessionTimeoutSeconds: 6, window: 1 }, [], logger as any);
    const slow = await listen(bus, 'slow', ({ value }) => text(value) === 'a' && sleep(9000));
    await bus.publish([...'ab'].map((value) => message('slow', 'k', value)));

    await slow.hasFinished(2);
    await eventually('no lag', async () => (await lagOf(bus, 'slow')) === 0);
    expect({ handled: slow.started.length, joins }).toEqual({ handled: 2, joins: ['Joined the consumer group'] });
  });

  it('reads snappy, lz4, zstd and gzip, as librdkafka and as Java write them', async () => {
    const bus = await open({}, ['packed']);
    await bus.createTopics();
    const { finished, hasFinished } = await listen(bus, 'packed');
    const [java, ...args] = await kafkaCommand('org.apache.kafka.tools.ConsoleProducer');
    const sent: string[] = [];
    // Several blocks long, and partly incompressible.
    const line = () => sent[sent.push('heart_rate,'.repeat(9000) + randomBytes(60_000).toString('base64')) - 1]!;
    for (const codec of ['snappy', 'lz4', 'zstd', 'gzip']) {
      await produce(`${prefix}.packed`, [line(), line()], '-z', codec);
      const flags = ['--bootstrap-server', servers.kafkaBrokers, '--topic', `${prefix}.packed`];
      await runWithInput(java, [...args, ...flags, '--compression-codec', codec], `${line()}\n`);
    }

    await hasFinished(sent.length);
    expect(finished.map((value) => sent.indexOf(value))).toEqual(sent.map((_, index) => index));
  });

  it('never reads what interleaved transactions aborted, whatever its key', async () => {
    const bus = await open({}, ['aborted']);
    await bus.createTopics();
    const kafka = await createClient(kafkaSettingsSchema.parse({ brokers: [servers.kafkaBrokers] }));
    // The broker makes its log of transactions only now.
    const producers = [1, 2].map(() => kafka.producer({ transactionalId: uniqueName(), retry: { retries: 20 } }));
    const send = (transaction, value) =>
      transaction.send({ topic: `${prefix}.aborted`, messages: [{ key: Buffer.alloc(4), value }] });
    try {
      for (const producer of producers) await producer.connect();
      const [outer, inner] = [await producers[0].transaction(), await producers[1].transaction()];
      for (const transaction of [outer, inner, outer, inner]) await send(transaction, 'aborted');
      await inner.abort();
      await outer.abort();
      const kept = await producers[0].transaction();
      await send(kept, 'committed');
      await kept.commit();
    } finally {
      await Promise.all(producers.map((producer) => producer.disconnect()));
    }
    const { finished } = await listen(bus, 'aborted');
    await eventually('the committed message', () => finished.includes('committed'));
    expect(finished).toEqual(['committed']);
  });

  it('says why it has stopped after a crash that kafkajs would not survive, and comes back', async () => {
    const { CompressionCodecs, CompressionTypes } = await loadKafkajs();
    const working = CompressionCodecs[CompressionTypes.LZ4];
    const bus = await open({}, ['crash']);
    await bus.createTopics();
    const { listener, hasFinished } = await listen(bus, 'crash');
    try {
      CompressionCodecs[CompressionTypes.LZ4] = () => {
        throw new TypeError('lz4 is broken');
      };
      await produce(`${prefix}.crash`, ['x'.repeat(1000)], '-z', 'lz4');
      await eventually('the cause', () => listener.state().stopped?.includes('lz4 is broken'));
    } finally {
      CompressionCodecs[CompressionTypes.LZ4] = working;
    }
    await hasFinished(1);
    expect(listener.state().stopped).toBeUndefined();
  });

  it('does not look healthy while a leader will not serve a partition', async () => {
    const fetch = jest.spyOn(jest.requireActual('kafkajs/src/broker').prototype, 'fetch');
    const refusal = jest.requireActual('kafkajs/src/protocol/error').createErrorFromCode(NOT_LEADER_FOR_PARTITION);
    const bus = await open();
    fetch.mockRejectedValue(refusal);
    const { listener, hasFinished } = await listen(bus, 'leaderless');
    try {
      const cause = await eventually('a change', () => !listener.state().stopped?.includes('yet') && listener.state(), {
        everyMs: 5,
      });
      expect(cause.stopped).toBe('a partition has no leader that serves it');
    } finally {
      fetch.mockRestore();
    }
    await bus.publish([message('leaderless', 'k', 'a')]);
    await hasFinished(1);
  });

  it('makes a deleted topic again, and goes on', async () => {
    const own = uniqueName();
    const bus = await open({ topicPrefix: own });
    const { finished, hasFinished } = await listen(bus, 'doomed');
    await bus.publish([...'abc'].map((value) => message('doomed', 'k', value)));
    await hasFinished(3);

    await deleteTopics(own);
    await eventually('a publish', () => bus.publish([message('doomed', 'k', 'd')]).then(() => true));
    await eventually('the new message', () => finished.includes('d'));
    await eventually('no lag', async () => (await lagOf(bus, 'doomed')) === 0);
    await bus.close();
    await deleteTopics(own);
  });
});

describe('publishing', () => {
  const event = (topic: string, index: number, bytes: number) => ({
    ...message(topic, 'k', 'x'.repeat(bytes), { index: String(index) }),
    reference: { ce_dataref: `at/${index}` },
  });

  it('splits 300 events of 10 kB in order, and sends one of 2 MB by reference', async () => {
    const small = Array.from({ length: 300 }, (_, index) => event('large', index, 10_000));
    await (await open()).publish([...small, event('large', 300, 2_000_000), event('large', 301, 10)]);

    const stored = await consume(`${prefix}.large`);
    expect(stored.map(({ headers }) => Number(headers.index))).toEqual([...Array(302).keys()]);
    expect(stored.map(({ value }) => value?.length)).toEqual([...small.map(() => 10_000), undefined, 10]);
    expect(stored[300]!.headers.ce_dataref).toBe('at/300');
  });

  it('copes with a topic whose limit is lower than the setting', async () => {
    const configEntries = [{ name: 'max.message.bytes', value: '5000' }];
    const topics = [{ topic: `${prefix}.tight`, numPartitions: 1, replicationFactor: 1, configEntries }];
    await withAdmin((admin) => admin.createTopics({ topics, waitForLeaders: false }));
    const bus = await open();
    await eventually('the topic', () => bus.publish([event('tight', 0, 1)]).then(() => true));

    await bus.publish([3000, 3000, 9000, 3000].map((bytes, index) => event('tight', index + 1, bytes)));
    await expect(bus.publish([message('tight', 'k', 'x'.repeat(9000))])).rejects.toThrow(TooLargeError);
    expect((await consume(`${prefix}.tight`)).map(({ value }) => value?.length)).toEqual([
      1,
      3000,
      3000,
      undefined,
      3000,
    ]);
  });
});

describe('a topic that the cluster refuses', () => {
  it('is made without a setting that it can do without, with a warning', async () => {
    const warn = jest.fn();
    const topicPrefix = `${prefix}.capped`;
    await (await open({ topicPrefix, maxCaseBytes: 2 ** 32 }, [], { ...silentLogger, warn })).createTopics();
    expect(warn.mock.calls).toEqual([[{}, expect.stringMatching(/refuses max.message.bytes \(Invalid value 4295/)]]);
    expect(await withAdmin((admin) => admin.listTopics())).toContain(`${topicPrefix}.dead-letter`);
  });

  it("is otherwise named, with the broker's reason", async () => {
    const bus = await open({ topicPrefix: `${prefix}.copied`, replicationFactor: 9 });
    const cause = /would not create \S+dead-letter.* INVALID_REPLICATION_FACTOR \(.*only \d broker/;
    expect((await bus.describeTopics()).refusal).toMatch(cause);
    await expect(bus.createTopics()).rejects.toThrow(cause);
  });
});

describe('dead letters', () => {
  it('keep a message and its cause, and are sent again as they first came, however large', async () => {
    const prefix = uniqueName();
    const bus = await open({ topicPrefix: prefix, maxCaseBytes: 100_000 }, ['picky']);
    await bus.createTopics();
    let isMended = false;
    const refuse = () => {
      if (!isMended) throw new InputError('not today');
    };
    const { started, setAside, hasFinished } = await listen(bus, 'picky', refuse);
    await produce(`${prefix}.picky`, ['key:small'], '-K', ':', '-H', 'workflow=board');
    await produce(`${prefix}.picky`, ['x'.repeat(950_000)]);
    await eventually('both refusals', () => setAside.length === 2);

    const letters = await bus.deadLetters.list();
    expect(letters.sort((a, b) => a.bytes - b.bytes)).toMatchObject([
      { offset: '0', cause: 'not today', bytes: 5, redriven: false, group: `${prefix}.picky` },
      { offset: '1', cause: 'not today', bytes: 950_000, redriven: false },
    ]);

    isMended = true;
    await bus.deadLetters.redrive(letters);
    await hasFinished(2);
    const essence = ({ key, value, headers, sentAt }: Delivery) => [text(key), text(value), headers.workflow, sentAt];
    expect(started.slice(2).map(essence)).toEqual(started.slice(0, 2).map(essence));
    expect(await bus.deadLetters.list()).toMatchObject([{ redriven: true }, { redriven: true }]);
    await bus.close();
    await deleteTopics(prefix);
  });
});

describe('TLS and SASL', () => {
  const secure = () => {
    const { brokers, ...credentials } = LocalStack.find(servers.folder)!.kafka.secure;
    return { brokers: [brokers], ...credentials };
  };

  it.each(['plain', 'scram-sha-256', 'scram-sha-512'])('carry messages with %s', async (saslMechanism) => {
    const bus = await open({ ...secure(), saslMechanism });
    const { finished, hasFinished } = await listen(bus, saslMechanism);
    await bus.publish([message(saslMechanism, null, 'hello')]);
    await hasFinished(1);
    expect(finished).toEqual(['hello']);
  });

  it.each([
    [{ password: 'wrong' }, /authentication failed/i],
    [{ caFile: undefined, tls: true }, /self.signed certificate/],
  ])('never look healthy with %j', async (mistake, cause) => {
    const { listener } = await listen(await open({ ...secure(), saslMechanism: 'plain', ...mistake }), 'locked');
    await eventually('the cause', () => cause.test(listener.state().stopped ?? ''), { limitMs: 60_000 });
  });
});
