// Header names: cloudevents/spec, kafka-protocol-binding.md (binary content mode), and its extensions `sequence`
// and `dataref`. `due` is our own extension.
import { z } from 'zod';
import { decodeText, InputError } from '#engine';
import type { OutboxMessage } from '#event-log';
import { bytesOf, headerOf, type BusMessage } from './bus';

/** The `$id` of an event type's JSON Schema. Its number goes up when a payload changes in a way that breaks readers. */
export function schemaIdOf(eventType: string): string {
  return `urn:consilium:event:${eventType}:1`;
}

/** Holds the events of every type that has no topic of its own. No stage reads it. */
export const EVENTS_TOPIC = 'events';
/** Holds calls to stages, which have no value. Every stage reads it. */
export const WAKE_TOPIC = 'wake';

/** The messages that carry an outbox row. `ownTopics` are the event types that have a topic of their own. */
export function route(row: OutboxMessage, ownTopics: ReadonlySet<string>): BusMessage[] {
  if (row.payload !== null && ownTopics.has(row.topic)) return [toCloudEvent(row)];
  const wakes = row.due.map((stage) => ({ ...row, id: `${row.id}:${stage}`, topic: `wake.${stage}`, due: [stage] }));
  const toWake = (wake: OutboxMessage): BusMessage => ({
    ...toCloudEvent({ ...wake, payload: null }),
    topic: WAKE_TOPIC,
  });
  if (row.payload === null) return [toWake(row)];
  return [{ ...toCloudEvent({ ...row, due: [] }), topic: EVENTS_TOPIC }, ...wakes.map(toWake)];
}

export function toCloudEvent({
  id,
  topic,
  streamId,
  workflow,
  sequence,
  time,
  payload,
  due,
}: OutboxMessage): BusMessage {
  const headers: Record<string, string> = {
    ce_specversion: '1.0',
    ce_id: id,
    ce_source: `/consilium/${workflow}`,
    ce_type: `consilium.${topic}`,
    ce_subject: streamId,
    ce_time: time,
    // The extension compares sequences as text.
    ce_sequence: String(sequence).padStart(10, '0'),
  };
  if (due.length > 0) headers.ce_due = due.join(',');
  if (payload === null) return { topic, key: streamId, value: null, headers };
  headers['content-type'] = 'application/json';
  headers.ce_dataschema = schemaIdOf(topic);
  const reference = { ce_dataref: `/v1/deliberations/${streamId}/events?after=${sequence - 1}` };
  return { topic, key: streamId, value: payload, headers, reference };
}

/** A message that is no CloudEvent is for nobody else, so that the stage refuses it. */
export function isForOtherStages({ headers }: BusMessage, stage: string): boolean {
  return headers.ce_specversion !== undefined && !headers.ce_due?.split(',').includes(stage);
}

/** The deliberation in which the stage has work, or undefined where the message is meant for other stages. */
export function dueDeliberation(message: BusMessage, stage: string): string | undefined {
  const { headers } = message;
  if (headers.ce_specversion === undefined) throw new InputError('The message is not a CloudEvent in binary mode.');
  if (isForOtherStages(message, stage)) return undefined;
  const id = z.guid().safeParse(headers.ce_subject);
  if (!id.success) throw new InputError('The header ce_subject is not the id of a deliberation.');
  return id.data;
}

const structuredEventSchema = z.object({ data: z.unknown().optional(), data_base64: z.base64().nullish() });

/** What a producer sent, taken out of its envelope where it came as a CloudEvent in structured mode. */
export function dataOf(message: BusMessage): Uint8Array {
  if (message.value === null) {
    throw new InputError(
      'The message is a tombstone: it has no value. It deletes nothing here; cancel the value or erase the case instead. From Debezium, send the delete itself (delete.tombstone.handling.mode=rewrite).',
    );
  }
  const bytes = bytesOf(message.value);
  if (!headerOf(message, 'content-type')?.toLowerCase().includes('application/cloudevents')) return bytes;
  try {
    const { data, data_base64: encoded } = structuredEventSchema.parse(JSON.parse(decodeText(bytes)));
    if (typeof encoded === 'string') return Buffer.from(encoded, 'base64');
    return Buffer.from(typeof data === 'string' ? data : JSON.stringify(data ?? undefined));
  } catch {
    throw new InputError(
      'The content type says CloudEvent, but the value is not a JSON object with `data` or `data_base64`.',
    );
  }
}
