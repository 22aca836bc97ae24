import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { Agent, request } from 'undici';
import { z } from 'zod';
import { InputError, isRecord, messageOf, parseJson, UsageError } from '#engine';
import { payloadOf, type Framing } from '../connect';
import { avroReader } from './avro';
import type { SchemaRegistrySettings } from './settings';

const TIMEOUT_MS = 10_000;
const LARGEST_ANSWER_BYTES = 16 * 2 ** 20;
const MOST_SCHEMAS = 1000;
/** The registry's own codes for a subject, a version and a schema that it does not have. A proxy's 404 has none. */
const UNKNOWN = new Set<unknown>([40401, 40402, 40403]);

const registeredSchema = z.object({
  schema: z.string(),
  schemaType: z.string().default('AVRO'),
  references: z.array(z.object({ subject: z.string(), version: z.int() })).nullish(),
});
type Registered = z.infer<typeof registeredSchema>;
type Reader = (payload: Buffer) => unknown;

export type LookUpOutcome = 'found' | 'unknown' | 'failed';

/** Throws `InputError` for a message's own fault, and `UsageError` for the registry's, which is to be waited out. */
export class SchemaRegistry {
  private readonly agent: Agent;
  /** A schema never changes, and a failed look-up is not kept. */
  private readonly readers = new LRUCache<string, Reader>({
    max: MOST_SCHEMAS,
    ignoreFetchAbort: true,
    fetchMethod: (id) => this.readerOf(id),
  });

  constructor(
    private readonly settings: SchemaRegistrySettings & { readonly url: string },
    private readonly onLookUp: (outcome: LookUpOutcome) => void,
  ) {
    try {
      const ca = settings.caFile === undefined ? undefined : readFileSync(settings.caFile);
      this.agent = new Agent({ connect: { ca }, maxResponseSize: LARGEST_ANSWER_BYTES });
    } catch (error) {
      throw new UsageError(`schemaRegistry.caFile cannot be read: ${messageOf(error)}`);
    }
  }

  async decode({ schemaId, payload }: Framing): Promise<unknown> {
    const read = await this.readers.forceFetch(schemaId);
    try {
      return read(payload);
    } catch {
      // The decoder's own words may quote the message.
      throw new InputError(`The message does not fit its schema, ${schemaId} in the Schema Registry.`);
    }
  }

  /** The kinds of schema that it holds. Asking needs no right to any subject. */
  types(): Promise<string[]> {
    return this.get('schemas/types', z.array(z.string()));
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  private async readerOf(id: string): Promise<Reader> {
    const registered = await this.get(`schemas/${id.includes('-') ? 'guids' : 'ids'}/${id}`, registeredSchema);
    const { schemaType } = registered;
    if (schemaType === 'JSON') {
      const schema = parseJson(registered.schema);
      return (payload) => payloadOf({ schema, payload: JSON.parse(payload.toString()) });
    }
    if (schemaType !== 'AVRO') {
      const kind = schemaType === 'PROTOBUF' ? 'Protobuf' : schemaType;
      throw new InputError(`The message is ${kind} (schema ${id}), which is not read. Send Avro, JSON Schema or JSON.`);
    }
    const schemas = await this.withReferences(registered, new Set());
    try {
      return avroReader(schemas);
    } catch (error) {
      throw new InputError(`The Avro schema ${id} cannot be used: ${messageOf(error)}`);
    }
  }

  /** Each schema once, after those that it refers to. */
  private async withReferences({ schema, references }: Registered, seen: Set<string>): Promise<string[]> {
    const schemas: string[] = [];
    for (const { subject, version } of references ?? []) {
      const path = `subjects/${encodeURIComponent(subject)}/versions/${version}`;
      if (seen.has(path)) continue;
      schemas.push(...(await this.withReferences(await this.get(path, registeredSchema), seen.add(path))));
    }
    return [...schemas, schema];
  }

  private async get<Value>(path: string, shape: z.ZodType<Value>): Promise<Value> {
    const { url, username, password = '' } = this.settings;
    const credentials = username && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
    let cause: string;
    try {
      const { statusCode, body } = await request(`${url.replace(/\/+$/, '')}/${path}`, {
        dispatcher: this.agent,
        headers: { accept: 'application/json', ...(credentials && { authorization: credentials }) },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const answer = parseJson(await body.text());
      const { data } = shape.safeParse(answer);
      if (statusCode === 200 && data) {
        this.onLookUp('found');
        return data;
      }
      if (statusCode === 404 && isRecord(answer) && UNKNOWN.has(answer.error_code)) {
        this.onLookUp('unknown');
        throw new InputError(`The Schema Registry has no ${path}. Does the producer use another registry?`);
      }
      cause = statusCode === 200 ? "its answer is not a registry's" : `it answered ${statusCode}`;
    } catch (error) {
      if (error instanceof InputError) throw error;
      cause = messageOf(error);
    }
    this.onLookUp('failed');
    throw new UsageError(`the Schema Registry at ${url} cannot be used: ${cause}`);
  }
}
