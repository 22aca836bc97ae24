import { hash } from 'node:crypto';
import type { Kafka } from 'kafkajs';
import { messageOf, NotFoundError, TooLargeError } from '#engine';
import { bytesOf, type BusLogger, type BusMessage } from '../bus';
import type { TopicSpec } from './provisioning';
import type { Publisher } from './publisher';
import { FIRST_SENT_HEADER, type KafkaRecord } from './records';
import { readTopic, type Position } from './topic-reader';
import type { Topics } from './topics';

export const DEAD_LETTER_TOPIC = 'dead-letter';
/** The ids of the letters that were sent again. Kafka cannot take a message back, so this is kept beside them. */
const REDRIVEN_TOPIC = 'dead-letter.redriven';
export const DEAD_LETTER_TOPICS: readonly TopicSpec[] = [
  { name: DEAD_LETTER_TOPIC, foreign: true },
  { name: REDRIVEN_TOPIC, partitions: 1 },
];
const OWN_HEADER = /^dead-letter-/;
const MAX_CAUSE_LENGTH = 2000;

export interface DeadLetter {
  readonly id: string;
  readonly refusedAt: string;
  /** Where the message was, with the topic's full name. */
  readonly topic: string;
  readonly partition: number;
  readonly offset: string;
  readonly group: string;
  readonly cause: string;
  readonly bytes: number;
  readonly redriven: boolean;
}

/** Messages that can never succeed, each kept as it came, with its place and cause in added headers. */
export class DeadLetters {
  constructor(
    private readonly cluster: { kafka: Kafka; topics: Topics },
    private readonly publisher: Publisher,
    private readonly logger: BusLogger,
  ) {
    cluster.topics.declare(DEAD_LETTER_TOPICS);
  }

  async add(record: KafkaRecord, group: string, error: unknown): Promise<void> {
    const { partition, offset, key, value, sentAt } = record;
    const topic = this.cluster.topics.fullName(record.topic);
    // The same after a redelivery, so that a message refused twice is listed once.
    const id = hash('sha256', [topic, partition, offset, group, sentAt.getTime()].join('/')).slice(0, 12);
    const headers = {
      [FIRST_SENT_HEADER]: sentAt.toISOString(),
      'dead-letter-id': id,
      'dead-letter-cause': messageOf(error).slice(0, MAX_CAUSE_LENGTH),
      'dead-letter-topic': topic,
      'dead-letter-partition': String(partition),
      'dead-letter-offset': offset,
      'dead-letter-group': this.cluster.topics.fullName(group),
      'dead-letter-bytes': String(bytesOf(value).length),
    };
    try {
      await this.publisher.publish([
        { topic: DEAD_LETTER_TOPIC, key, value, headers: { ...record.headers, ...headers } },
      ]);
    } catch (failure) {
      // What came by another way than a topic has no place to be left in.
      if (!(failure instanceof TooLargeError) || partition < 0) throw failure;
      const pointer = { ...headers, 'dead-letter-value': 'left in place' };
      await this.publisher.publish([{ topic: DEAD_LETTER_TOPIC, key: null, value: null, headers: pointer }]);
    }
    // The cause of a refusal may quote the message, and so stays out of the log.
    const fields = { id, topic, partition, offset, err: error };
    this.logger.warn(fields, 'A message went to the dead-letter topic');
  }

  /** Oldest first. */
  async list(): Promise<DeadLetter[]> {
    await this.cluster.topics.ensure();
    const redriven = new Set<string>();
    await readTopic(this.cluster, REDRIVEN_TOPIC, ({ key }) => redriven.add(bytesOf(key).toString()));
    const letters = new Map<string, DeadLetter>();
    await readTopic(this.cluster, DEAD_LETTER_TOPIC, ({ headers, storedAt }) => {
      const field = (name: string): string => headers[`dead-letter-${name}`] ?? '';
      const id = field('id');
      if (!id || letters.has(id)) return;
      letters.set(id, {
        id,
        refusedAt: storedAt.toISOString(),
        topic: field('topic'),
        partition: Number(field('partition')),
        offset: field('offset'),
        group: field('group'),
        cause: field('cause'),
        bytes: Number(field('bytes')),
        redriven: redriven.has(id),
      });
    });
    return [...letters.values()].sort((a, b) => a.refusedAt.localeCompare(b.refusedAt));
  }

  /** The refused messages, as they were first sent. */
  async originals(letters: readonly DeadLetter[]): Promise<BusMessage[]> {
    const copies = new Map<string, KafkaRecord | undefined>(letters.map(({ id }) => [id, undefined]));
    await readTopic(this.cluster, DEAD_LETTER_TOPIC, (record) => {
      const id = record.headers['dead-letter-id'] ?? '';
      if (copies.has(id) && !record.headers['dead-letter-value']) copies.set(id, record);
    });
    const messages: BusMessage[] = [];
    for (const letter of letters) {
      const topic = this.cluster.topics.shortName(letter.topic);
      const { key, value, headers, sentAt } = copies.get(letter.id) ?? (await this.readInPlace(topic, letter));
      const kept = Object.fromEntries(Object.entries(headers).filter(([name]) => !OWN_HEADER.test(name)));
      messages.push({ topic, key, value, headers: { ...kept, [FIRST_SENT_HEADER]: sentAt.toISOString() } });
    }
    return messages;
  }

  /** Sends each to its topic again. One that is refused again becomes a new letter. */
  async redrive(letters: readonly DeadLetter[]): Promise<void> {
    await this.publisher.publish(await this.originals(letters));
    await this.publisher.publish(letters.map(({ id }) => ({ topic: REDRIVEN_TOPIC, key: id, value: '', headers: {} })));
  }

  private async readInPlace(topic: string, { id, partition, offset }: Position & { id: string }): Promise<KafkaRecord> {
    let found: KafkaRecord | undefined;
    await readTopic(this.cluster, topic, (record) => (found = record), { partition, offset });
    if (!found) throw new NotFoundError(`The message of dead letter ${id} was too large to copy, and has expired.`);
    return found;
  }
}
