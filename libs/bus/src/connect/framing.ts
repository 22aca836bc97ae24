// Confluent's wire format: a zero and a four-byte id before the payload, or a one and a GUID in a header.
import { utf16Of } from '#engine';

export interface Framing {
  /** A number, or a GUID. */
  readonly schemaId: string;
  readonly payload: Buffer;
}

const PREFIX_BYTES = 5;
const GUID_BYTES = 16;

/** Undefined where the value is not in Schema Registry framing. `header` is the record's `__value_schema_id`. */
export function framingOf(value: Uint8Array, header?: Buffer): Framing | undefined {
  const bytes = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  if (header?.[0] === 1 && header.length > GUID_BYTES) {
    const hex = header.toString('hex', 1, 1 + GUID_BYTES);
    return { schemaId: hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'), payload: bytes };
  }
  // Text in UTF-16 may begin with a zero too.
  if (bytes[0] !== 0 || bytes.length < PREFIX_BYTES || utf16Of(bytes)) return undefined;
  return { schemaId: String(bytes.readUInt32BE(1)), payload: bytes.subarray(PREFIX_BYTES) };
}
