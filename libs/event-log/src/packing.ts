import { deflateRawSync, inflateRawSync } from 'node:zlib';

/** Shorter payloads gain too little to pay for the compressor's start. */
const PACKED_FROM_LENGTH = 512;

/** A row of `payloads`. Format 1 wrote only `body`, and an erased event has neither. */
export interface StoredPayload {
  readonly body: string | null;
  readonly packed: Uint8Array | null;
}

/**
 * Compresses payloads below the hash: digests are of the text. Deflate starts from a dictionary of what payloads
 * share, which is in the database, so a backup needs nothing else. It was made from synthetic cases.
 */
export class Packing {
  private constructor(private readonly dictionary: Buffer) {}

  static async load(query: (sql: string) => Promise<{ body: string }[]>): Promise<Packing> {
    const [row] = await query('SELECT body FROM payload_dictionary');
    return new Packing(Buffer.from(row?.body ?? ''));
  }

  pack(payload: string): Buffer | undefined {
    return payload.length < PACKED_FROM_LENGTH ? undefined : deflateRawSync(payload, { dictionary: this.dictionary });
  }

  /** Damaged bytes give an empty text, which verifying then reports as a payload that does not match its digest. */
  unpack({ body, packed }: StoredPayload): string | null {
    if (body !== null || packed === null) return body;
    try {
      return inflateRawSync(packed, { dictionary: this.dictionary }).toString();
    } catch {
      return '';
    }
  }
}
