import { MessageHeader } from '../mllp/message-header';
import type { Source, WayIn } from './settings';

export interface Origin {
  readonly way: WayIn;
  /** What the sender calls itself in a header. */
  readonly named?: string;
  readonly bytes?: Uint8Array;
}

/** A header's fields hold one character for each byte, and the sender may have written Latin-1 or UTF-8. */
const fits = (wanted: string | undefined, stated: string): boolean =>
  wanted === undefined || wanted === stated || wanted === Buffer.from(stated, 'latin1').toString();

/** Always a name from the settings or a way in, so nothing that a sender writes can become a label. */
export function sourceOf(listed: ReadonlyMap<string, Source>, { way, named, bytes }: Origin): string {
  if (named !== undefined && listed.has(named)) return named;
  const header =
    listed.size > 0 && bytes && MessageHeader.of(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  if (!header) return way;
  const [statedApplication, statedFacility] = [3, 4].map((at) => header.component(at, 1) || header.component(at, 2));
  for (const [name, { application, facility }] of listed) {
    if ((application ?? facility) && fits(application, statedApplication!) && fits(facility, statedFacility!))
      return name;
  }
  return way;
}
