import { z, type ZodType } from 'zod';
import { isRecord } from '#engine';
import type { JsonSchema } from './chat';

const converted = new WeakMap<ZodType, JsonSchema>();

/** The JSON Schema of what a model must write. Objects are closed, as strict structured output requires. */
export function answerSchemaOf(schema: ZodType): JsonSchema {
  let json = converted.get(schema);
  if (!json) {
    const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
      io: 'input',
      override: ({ jsonSchema }) => {
        if (jsonSchema.properties) jsonSchema.additionalProperties = false;
        // zod bounds every integer, and a grammar for a 16-digit range is large and says nothing.
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      },
    });
    json = rest;
    converted.set(schema, json);
  }
  return json;
}

/**
 * Puts properties in the order of `required`. Servers write fields in the schema's order, a verdict must
 * follow its reasons, and the log's canonical JSON has sorted the keys.
 */
export function inWritingOrder(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(inWritingOrder);
  if (!isRecord(node)) return node;
  const copy = Object.fromEntries(
    Object.keys(node)
      .sort()
      .map((key) => [key, inWritingOrder(node[key])]),
  );
  const { properties, required } = copy;
  if (isRecord(properties) && Array.isArray(required)) {
    const names = new Set([...required.map(String), ...Object.keys(properties)]);
    copy.properties = Object.fromEntries([...names].map((name) => [name, properties[name]]));
  }
  return copy;
}

export const SCHEMA_INSTRUCTION = 'Reply with one JSON object and nothing else. It must follow this JSON Schema:\n';

export function schemaInstruction(schema: JsonSchema): string {
  return SCHEMA_INSTRUCTION + JSON.stringify(inWritingOrder(schema));
}
