import { Type, types, type ForSchemaOptions, type Schema } from 'avsc';
import { isRecord } from '#engine';
import { LEAST_EPOCH, plainValue } from '../connect/logical-types';

/** Digits that a 32-bit float holds. With more, 4.2 would be 4.199999809. */
const FLOAT_DIGITS = 7;

type Convert = (value: unknown) => unknown;

/** A type whose values pass through a function as they are read. Nothing is ever written. */
class Converted extends types.LogicalType {
  constructor(
    type: Type,
    private readonly convert: Convert,
  ) {
    super(type);
  }

  protected override _fromValue(value: unknown): unknown {
    return this.convert(value);
  }
}

/** avsc's own long throws above 2^53, which Debezium's `ts_ns` always is. */
const ANY_LONG = types.LongType.__with({
  fromBuffer(bytes: Buffer) {
    const long = bytes.readBigInt64LE();
    return long > -LEAST_EPOCH && long < LEAST_EPOCH ? Number(long) : String(long);
  },
  ...Object.fromEntries(['toBuffer', 'fromJSON', 'toJSON', 'isValid', 'compare'].map((name) => [name, () => true])),
});

/** Reads a payload into what JSON can hold. `schemas` are the texts that it needs, its own last. */
export function avroReader(schemas: readonly string[]): (payload: Buffer) => unknown {
  let itemsLeft = 0;
  // avsc believes a damaged count, and would go on making items long after the bytes have ended.
  const counted: Convert = (item) => {
    if (--itemsLeft < 0) throw new Error('a list is longer than the message');
    return item;
  };
  const registry: Record<string, Type> = {};
  const plain = new WeakSet<object>();

  function typeHook(stated: unknown, options: ForSchemaOptions): Type | undefined {
    if (typeof stated === 'object' && plain.has(stated!)) return undefined;
    const build = (schema: object): Type => (plain.add(schema), Type.forSchema(schema as Schema, options));
    if (Array.isArray(stated)) return new Converted(build(stated), (branch) => Object.values(branch ?? {})[0] ?? null);
    if (!isRecord(stated)) return undefined;
    const inner = stated.type === 'array' ? 'items' : stated.type === 'map' ? 'values' : undefined;
    if (inner)
      return build({ ...stated, [inner]: new Converted(Type.forSchema(stated[inner] as Schema, options), counted) });
    if (stated.type === 'null') return undefined;
    const type = stated.type === 'long' ? ANY_LONG : build(stated);
    const converted = new Converted(type, (value) => plainOf(value, stated));
    if (type.name) registry[type.name] = converted;
    return converted;
  }

  // A default is for readers with another schema, and would have to be written to be checked.
  const parse = (text: string): Schema => JSON.parse(text, (key, value) => (key === 'default' ? undefined : value));
  const type = schemas.map((text) => Type.forSchema(parse(text), { registry, typeHook, wrapUnions: 'always' })).at(-1)!;
  return (payload) => {
    itemsLeft = payload.length;
    return type.fromBuffer(payload);
  };
}

function plainOf(value: unknown, schema: Readonly<Record<string, unknown>>): unknown {
  if (schema.type === 'float') return Number(Number(value).toPrecision(FLOAT_DIGITS));
  const parameters = schema['connect.parameters'];
  const scale = schema.scale ?? (isRecord(parameters) ? parameters.scale : undefined);
  const written = Buffer.isBuffer(value) ? value.toString('base64') : value;
  return plainValue(written, schema['connect.name'] ?? schema.logicalType, scale);
}
