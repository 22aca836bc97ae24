import type { IHeaders, KafkaMessage } from 'kafkajs';
import type { BusMessage, Headers } from '../bus';

/** A redriven message keeps the time at which it was first sent, so that it cannot undo a later erasure. */
export const FIRST_SENT_HEADER = 'consilium-sent-at';

/** Its value is bytes and no text. It is held with a character for each byte, so that a dead letter keeps it whole. */
const SCHEMA_HEADER = '__value_schema_id';

export function schemaHeaderOf({ headers }: Pick<BusMessage, 'headers'>): Buffer | undefined {
  return headers[SCHEMA_HEADER] === undefined ? undefined : Buffer.from(headers[SCHEMA_HEADER], 'latin1');
}

export function toKafkaHeaders(headers: Headers): IHeaders {
  const schemaId = schemaHeaderOf({ headers });
  return schemaId ? { ...headers, [SCHEMA_HEADER]: schemaId } : headers;
}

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
    Object.entries(message.headers ?? {}).map(([name, values]) => [
      name,
      ([values].flat().at(-1) ?? '').toString(name === SCHEMA_HEADER ? 'latin1' : 'utf8'),
    ]),
  );
  // Kafka writes -1 for "no time", and a producer's clock may run ahead.
  const earliest = (...times: number[]): Date => new Date(Math.min(...times.filter((time) => time >= 0)));
  const storedAt = earliest(Number(message.timestamp), Date.now());
  const sentAt = earliest(Date.parse(headers[FIRST_SENT_HEADER] ?? ''), storedAt.getTime());
  const { key, value, offset } = message;
  return { topic, partition, offset, key, value, headers, storedAt, sentAt };
}
