import type { KafkaMessage } from 'kafkajs';
import type { BusMessage } from '../bus';

/** A redriven message keeps the time at which it was first sent, so that it cannot undo a later erasure. */
export const FIRST_SENT_HEADER = 'consilium-sent-at';

/** A message, and its place in Kafka. */
export interface KafkaRecord extends BusMessage {
  readonly partition: number;
  readonly offset: string;
  readonly storedAt: Date;
  readonly sentAt: Date;
}

/** Leaves key and value as bytes. Nest's parser would decode them, and alter the message that a retry sees. */
export function toRecord(topic: string, partition: number, message: KafkaMessage): KafkaRecord {
  const headers = Object.fromEntries(
    Object.entries(message.headers ?? {}).map(([name, values]) => [name, String([values].flat().at(-1) ?? '')]),
  );
  // Kafka writes -1 for "no time", and a producer's clock may run ahead.
  const earliest = (...times: number[]): Date => new Date(Math.min(...times.filter((time) => time >= 0)));
  const storedAt = earliest(Number(message.timestamp), Date.now());
  const sentAt = earliest(Date.parse(headers[FIRST_SENT_HEADER] ?? ''), storedAt.getTime());
  const { key, value, offset } = message;
  return { topic, partition, offset, key, value, headers, storedAt, sentAt };
}
