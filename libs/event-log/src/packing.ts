import { promisify } from 'node:util';
import { deflateRaw, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Link } from './chain';

/** Less text gains too little to pay for the compressor's start. */
const PACKED_FROM_LENGTH = 512;
/** It takes a quarter less time than the default of 6, for 2% more bytes. */
const LEVEL = 5;
const SALT_LENGTH = 36;

/** Long texts go to another thread. For shorter ones, handing over costs more than deflating. */
const HANDED_OVER_FROM_LENGTH = 16_384;
const deflate = promisify(deflateRaw);

/** What erasure takes of an event. */
export type Content = Pick<Link, 'salt' | 'payload'>;

/**
 * A row of `payloads`. With `body`, it is of one event, as in format 1. With `packed`, it is of all the events of one
 * append, and has the sequence of the last.
 */
export interface StoredPayload {
  readonly salt: string | null;
  readonly body: string | null;
  readonly packed: Uint8Array | null;
}

/**
 * Compresses payloads below the hash: digests are of the text. The events of one append are deflated together, since
 * they repeat one another. Deflate starts from a dictionary of what payloads share, which is in the database, so a
 * backup needs nothing else. It was made from synthetic cases.
 */
export class Packing {
  private constructor(private readonly dictionary: Buffer) {}

  static async load(query: (sql: string) => Promise<{ body: string }[]>): Promise<Packing> {
    const [row] = await query('SELECT body FROM payload_dictionary');
    return new Packing(Buffer.from(row?.body ?? ''));
  }

  /** Undefined for a lone, short payload. Each event is a line, since canonical JSON holds no line break. */
  async pack(events: readonly Content[]): Promise<Buffer | undefined> {
    const text = events.map(({ salt, payload }) => `${salt}${payload}`).join('\n');
    if (events.length === 1 && text.length < PACKED_FROM_LENGTH) return undefined;
    const options = { dictionary: this.dictionary, level: LEVEL };
    return (text.length < HANDED_OVER_FROM_LENGTH ? deflateRawSync : deflate)(text, options);
  }

  /** The row's events, in order. Damaged bytes give one with no text, which verifying then reports. */
  unpack({ salt, body, packed }: StoredPayload): Content[] {
    if (body !== null || packed === null) return [{ salt, payload: body }];
    try {
      const lines = inflateRawSync(packed, { dictionary: this.dictionary }).toString().split('\n');
      return lines.map((line) => ({ salt: line.slice(0, SALT_LENGTH), payload: line.slice(SALT_LENGTH) }));
    } catch {
      return [{ salt: '', payload: '' }];
    }
  }
}
