import { isRecord } from '#engine';
import { LEAST_EPOCH, plainValue } from './logical-types';

type Schema = Readonly<Record<string, unknown>>;

/** What Kafka Connect's JSON converter writes unless `schemas.enable` is off. */
export function isConnectEnvelope(value: unknown): value is { schema: unknown; payload: unknown } {
  return isRecord(value) && 'schema' in value && 'payload' in value && Object.keys(value).length === 2;
}

/** The payload, with its decimals and times written out. The schema is Connect's own, or a converter's JSON Schema. */
export function payloadOf({ schema, payload }: { schema: unknown; payload: unknown }): unknown {
  const [own] = alternativesOf(schema);
  if (!own) return payload;
  if (Array.isArray(payload)) return payload.map((item) => payloadOf({ schema: own.items, payload: item }));
  const parameters = own.parameters ?? own['connect.parameters'];
  const plain = plainValue(payload, own.name ?? own.title, isRecord(parameters) ? parameters.scale : undefined);
  if (!isRecord(plain)) return Number.isSafeInteger(plain) && Number(plain) >= LEAST_EPOCH ? String(plain) : plain;
  const members = membersOf(own);
  return Object.fromEntries(
    Object.entries(plain).map(([name, inner]) => [name, payloadOf({ schema: members.get(name), payload: inner })]),
  );
}

/** A converter writes an optional field's JSON Schema as a choice between null and its type. */
function alternativesOf(schema: unknown): Schema[] {
  if (!isRecord(schema)) return [];
  return Array.isArray(schema.oneOf) ? schema.oneOf.filter((it) => isRecord(it) && it.type !== 'null') : [schema];
}

function membersOf({ fields, properties }: Schema): Map<unknown, unknown> {
  if (Array.isArray(fields)) return new Map(fields.filter(isRecord).map((field) => [field.field, field]));
  return new Map(Object.entries(isRecord(properties) ? properties : {}));
}
