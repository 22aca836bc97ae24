import { LRUCache } from 'lru-cache';
import { bytesOf, dataOf, schemaHeaderOf, type BusMessage } from '#bus';
import { changeOf, framingOf, isConnectEnvelope, payloadOf } from '#bus/connect';
import { InputError, isRecord, parseJson } from '#engine';
import { defineResource, type Host } from '../host';
import { schemaRegistry } from './schema-registry';

/** The topics and keys of the latest deletes. */
const deletes = defineResource({ open: () => new LRUCache<string, true>({ max: 10_000 }) });

/** Spares the many messages that have no envelope a second parsing. */
const ENVELOPE_MARKS = ['"payload"', '"before"', '"__deleted"', '"__op"'];

/**
 * What a producer sent to a topic, out of its framing and envelopes. Undefined for the tombstone that Debezium writes
 * after each delete, which says nothing more. Any other tombstone may be the only word of a delete, and is refused.
 */
export async function inputOf(host: Pick<Host, 'use'>, message: BusMessage): Promise<Uint8Array | undefined> {
  const deleted = await host.use(deletes);
  const key = message.key === null ? undefined : `${message.topic}/${bytesOf(message.key).toString('latin1')}`;
  if (message.value === null && key && deleted.has(key)) return undefined;
  if (key) deleted.delete(key);

  const bytes = bytesOf(dataOf(message));
  const framing = framingOf(bytes, schemaHeaderOf(message));
  let value: unknown;
  if (framing) {
    const registry = await host.use(schemaRegistry);
    if (!registry) {
      throw new InputError(
        `The message is in Schema Registry framing (schema ${framing.schemaId}). Set CONSILIUM_SCHEMA_REGISTRY_URL, and send it again.`,
      );
    }
    value = await registry.decode(framing);
  } else if (ENVELOPE_MARKS.some((mark) => bytes.includes(mark))) value = parseJson(bytes.toString());

  const isWrapped = framing !== undefined || isConnectEnvelope(value);
  if (isConnectEnvelope(value)) value = payloadOf(value);
  if (key && isRecord(value) && changeOf(value)?.operation === 'delete') deleted.set(key, true);
  if (isWrapped && value === null) return inputOf(host, { ...message, value });
  return isWrapped ? Buffer.from(typeof value === 'string' ? value : JSON.stringify(value)) : bytes;
}
