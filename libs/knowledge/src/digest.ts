import { canonicalJson, sha256 } from '#engine';

/** The first hex digits of the SHA-256 of some bytes, or of a value's canonical JSON. */
export function shortDigest(value: unknown, digits = 16): string {
  const bytes = value instanceof Uint8Array ? value : canonicalJson(value);
  return sha256(bytes).slice(0, digits);
}
