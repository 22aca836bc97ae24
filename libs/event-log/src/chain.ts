import { sha256 } from '#engine';

/** What a link covers besides the payload's digest. It says nothing of the patient, and outlives erasure. */
export interface EventHeader {
  readonly sequence: number;
  readonly type: string;
  readonly time: string;
  readonly key: string | null;
}

/** An event as it is stored and exported. Erasure takes `salt` and `payload`. */
export interface Link extends EventHeader {
  readonly digest: string;
  readonly hash: string;
  readonly salt: string | null;
  readonly payload: string | null;
}

/** The end of a stream, at some moment. */
export interface Head {
  readonly sequence: number;
  readonly hash: string;
}

export const EMPTY_HEAD: Head = { sequence: 0, hash: '' };

/** Names the rules below, so that later ones can never be mistaken for them. */
const CHAIN_FORMAT = 'consilium-link/1';

/** The salt keeps anyone from confirming a guess at an erased payload. */
export function payloadDigest(salt: string, payload: string): string {
  return sha256(salt + payload);
}

export function linkHash(streamId: string, previous: string, header: EventHeader, digest: string): string {
  return sha256(
    JSON.stringify([CHAIN_FORMAT, streamId, header.sequence, header.type, header.time, header.key, digest, previous]),
  );
}

export function extendChain(
  streamId: string,
  head: Head,
  events: readonly (EventHeader & { payload: string })[],
): Link[] {
  let previous = head.hash;
  return events.map(({ sequence, type, time, key, payload }) => {
    const header = { sequence, type, time, key };
    // Node draws UUIDs from a pool, which makes them its cheapest source of 122 random bits.
    const salt = crypto.randomUUID();
    const digest = payloadDigest(salt, payload);
    previous = linkHash(streamId, previous, header, digest);
    return { ...header, digest, hash: previous, salt, payload };
  });
}
