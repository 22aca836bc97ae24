import type { Kafka, Message, Producer } from 'kafkajs';
import { TooLargeError } from '#engine';
import { bytesOf, type BusMessage } from '../bus';
import { errorTypes, loadKafkajs } from './client';
import { toKafkaHeaders } from './records';
import type { Topics } from './topics';

/** A record's own fields, and its share of the batch's header, rounded up. */
const RECORD_OVERHEAD_BYTES = 100;

function sizeOf({ key, value, headers }: BusMessage): number {
  const parts = [key ?? '', value ?? '', ...Object.entries(headers).flat()];
  return parts.reduce((sum, part) => sum + Buffer.byteLength(part) + 2, RECORD_OVERHEAD_BYTES);
}

function byReference({ topic, key, headers, reference }: BusMessage): BusMessage {
  return { topic, key, value: null, headers: { ...headers, ...reference } };
}

/** kafkajs never splits a request, and a broker refuses the whole of one that is too large. */
export function splitByBytes(messages: readonly BusMessage[], maxBytes: number): BusMessage[][] {
  const batches: BusMessage[][] = [];
  let room = -1;
  for (const original of messages) {
    const message = original.reference && sizeOf(original) > maxBytes ? byReference(original) : original;
    const size = sizeOf(message);
    if (size > room) {
      batches.push([]);
      room = maxBytes;
    }
    batches.at(-1)?.push(message);
    room -= size;
  }
  return batches;
}

export class Publisher {
  private producer?: Promise<Producer>;

  constructor(
    private readonly kafka: Kafka,
    private readonly topics: Topics,
    private readonly maxBatchBytes: number,
  ) {}

  async publish(messages: readonly BusMessage[]): Promise<void> {
    if (messages.length === 0) return;
    await this.topics.ensure(messages.map(({ topic }) => topic));
    const producer = (this.producer ??= this.connect());
    try {
      for (const batch of splitByBytes(messages, this.maxBatchBytes)) await this.send(await producer, batch);
    } catch (error) {
      // A kafkajs producer never forgets a topic, and fails for all while one is missing. The next gets a clean start.
      if (!(error instanceof TooLargeError) && this.producer === producer) {
        this.topics.forgetWhichExist();
        await this.close();
      }
      throw error;
    }
  }

  async close(): Promise<void> {
    const { producer } = this;
    this.producer = undefined;
    await producer?.then((connected) => connected.disconnect()).catch(() => undefined);
  }

  private async connect(): Promise<Producer> {
    const { Partitioners } = await loadKafkajs();
    const producer = this.kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: Partitioners.DefaultPartitioner,
    });
    await producer.connect();
    return producer;
  }

  /** A topic's limit may be lower than our setting, so a refused batch is halved until the culprit stands alone. */
  private async send(producer: Producer, batch: readonly BusMessage[]): Promise<void> {
    try {
      await producer.sendBatch({ acks: -1, topicMessages: this.byTopic(batch) });
    } catch (error) {
      const [first] = batch;
      const tooLarge = errorTypes(error).some((type) => ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE'].includes(type));
      if (!tooLarge || !first) throw error;
      if (batch.length > 1) {
        await this.send(producer, batch.slice(0, batch.length >> 1));
        await this.send(producer, batch.slice(batch.length >> 1));
      } else if (first.reference) {
        await this.send(producer, [byReference(first)]);
      } else {
        const topic = this.topics.fullName(first.topic);
        throw new TooLargeError(`A message of ${sizeOf(first)} bytes is over the max.message.bytes of ${topic}.`);
      }
    }
  }

  private byTopic(batch: readonly BusMessage[]): { topic: string; messages: Message[] }[] {
    const groups = new Map<string, Message[]>();
    for (const { topic, key, value, headers } of batch) {
      const messages = groups.get(topic) ?? [];
      messages.push({
        key: key === null ? null : bytesOf(key),
        value: value === null ? null : bytesOf(value),
        headers: toKafkaHeaders(headers),
      });
      groups.set(topic, messages);
    }
    return [...groups].map(([topic, messages]) => ({ topic: this.topics.fullName(topic), messages }));
  }
}
