import type { Cluster, Kafka, KafkaMessage } from 'kafkajs';
import { errorTypes } from './client';
import { toRecord, type KafkaRecord } from './records';
import type { Topics } from './topics';

const FETCH_BYTES = 4 * 1024 * 1024;

interface Fetched {
  readonly responses: readonly { readonly partitions: readonly { readonly messages: KafkaMessage[] }[] }[];
}

/** Reads the end of a topic within milliseconds. A kafkajs consumer cannot: it must join a group, which takes seconds. */
export class TailReader {
  private cluster?: Cluster;

  constructor(
    private readonly kafka: Kafka,
    private readonly topics: Topics,
  ) {}

  /** What the last `count` offsets of each partition hold. A topic that does not exist holds nothing. */
  async read(name: string, count: number): Promise<KafkaRecord[]> {
    const cluster = (this.cluster ??= this.newCluster());
    const topic = this.topics.fullName(name);
    try {
      await cluster.connect();
      await cluster.addTargetTopic(topic);
      await cluster.refreshMetadata();
      const partitions = cluster.findTopicPartitionMetadata(topic);
      const tails = partitions.map(async ({ partitionId, leader }) => {
        const messages = await readTail(cluster, { topic, partition: partitionId, leader }, count);
        return messages.map((message) => toRecord(name, partitionId, message));
      });
      return (await Promise.all(tails)).flat();
    } catch (error) {
      if (errorTypes(error).includes('UNKNOWN_TOPIC_OR_PARTITION')) return [];
      if (this.cluster === cluster) await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    const { cluster } = this;
    this.cluster = undefined;
    await cluster?.disconnect().catch(() => undefined);
  }

  private newCluster(): Cluster {
    const key = Object.getOwnPropertySymbols(this.kafka).find(({ description }) =>
      description?.endsWith('createCluster'),
    );
    const create = Reflect.get(this.kafka, key as symbol) as (options: object) => Cluster;
    return create({ allowAutoTopicCreation: false });
  }
}

async function readTail(
  cluster: Cluster,
  { topic, partition, leader }: { topic: string; partition: number; leader: number },
  count: number,
): Promise<KafkaMessage[]> {
  const offsetAt = async (fromBeginning: boolean): Promise<number> => {
    const [found] = await cluster.fetchTopicsOffset([{ topic, partitions: [{ partition }], fromBeginning }]);
    return Number(found?.partitions[0]?.offset);
  };
  const [low, high] = await Promise.all([offsetAt(true), offsetAt(false)]);
  const broker = await cluster.findBroker({ nodeId: String(leader) });
  const tail: KafkaMessage[] = [];
  for (let next = Math.max(low, high - count); next < high; next = Number(tail.at(-1)?.offset) + 1) {
    const partitions = [{ partition, fetchOffset: String(next), maxBytes: FETCH_BYTES }];
    const { responses } = (await broker.fetch({ maxWaitTime: 0, topics: [{ topic, partitions }] })) as Fetched;
    // The answer begins with the whole batch in which the offset lies.
    const messages = responses[0]?.partitions[0]?.messages.filter(({ offset }) => Number(offset) >= next) ?? [];
    if (messages.length === 0) break;
    tail.push(...messages);
  }
  return tail;
}
