import { randomUUID } from 'node:crypto';
import type { Kafka } from 'kafkajs';
import { toRecord, type KafkaRecord } from './records';
import type { Topics } from './topics';

export interface Position {
  readonly partition: number;
  readonly offset: string;
}

/** Reads a topic up to its present end, or one message of it, and leaves no offsets behind. */
export async function readTopic(
  { kafka, topics }: { kafka: Kafka; topics: Topics },
  name: string,
  visit: (record: KafkaRecord) => void,
  only?: Position,
): Promise<void> {
  const topic = topics.fullName(name);
  const lastWanted = new Map<number, bigint>();
  for (const { partition, low, high } of await topics.withAdmin((admin) => admin.fetchTopicOffsets(topic))) {
    const last = only ? BigInt(only.offset) : BigInt(high) - 1n;
    const exists = last >= BigInt(low) && last < BigInt(high);
    if (exists && (!only || only.partition === partition)) lastWanted.set(partition, last);
  }
  if (lastWanted.size === 0) return;

  const consumer = kafka.consumer({
    groupId: topics.fullName(`reader.${randomUUID()}`),
    maxWaitTimeInMs: 200,
    allowAutoTopicCreation: false,
  });
  try {
    await consumer.connect();
    await consumer.subscribe({ topic, fromBeginning: true });
    await new Promise<void>((resolve, reject) => {
      let crashes = 0;
      consumer.on(consumer.events.CRASH, ({ payload }) => (!payload.restart || ++crashes > 3) && reject(payload.error));
      consumer.on(consumer.events.GROUP_JOIN, () => only && consumer.seek({ topic, ...only }));
      consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload: { partition, lastOffset } }) => {
        if (BigInt(lastOffset) >= (lastWanted.get(partition) ?? 0n)) lastWanted.delete(partition);
        if (lastWanted.size === 0) resolve();
      });
      consumer
        .run({
          autoCommit: false,
          eachBatch: async ({ batch: { partition, messages }, pause }) => {
            const last = lastWanted.get(partition);
            if (last === undefined) return void pause();
            for (const message of messages) {
              const wanted = only ? message.offset === only.offset : BigInt(message.offset) <= last;
              if (wanted) visit(toRecord(name, partition, message));
            }
          },
        })
        .catch(reject);
    });
  } finally {
    await consumer.disconnect();
  }
}
