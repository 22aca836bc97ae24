// The Minimal Lower Layer Protocol, release 1: a vertical tab, the message, a file separator and a carriage return.
const [START, END, RETURN, LINE_FEED] = [0x0b, 0x1c, 0x0d, 0x0a];
const PADDING = new Set([0, 0x09, 0x20, RETURN, LINE_FEED]);
const NEW_MESSAGE = '\vMSH';

export interface Frame {
  readonly bytes: Buffer;
  /** It passed the limit, and `bytes` are only its start. */
  readonly isCut: boolean;
}

/** Other bytes than frames came. Skipping them would let a web page post a message to a loopback port. */
export class NotMllpError extends Error {}

export const framed = (message: Buffer): Buffer => Buffer.concat([Buffer.of(START), message, Buffer.of(END, RETURN)]);

/** Finds the frames in a connection's bytes, however those are split or joined. */
export class FrameReader {
  /** `skipping`: in the rest of a frame that was too large. */
  private place: 'between' | 'inside' | 'skipping' = 'between';
  private held: Buffer = Buffer.alloc(0);
  private length = 0;
  private lastByte: number | undefined;

  constructor(private readonly maxBytes: number) {}

  *read(chunk: Buffer): Generator<Frame> {
    for (let at = 0; at < chunk.length;) {
      if (this.place === 'between') {
        const byte = chunk[at++]!;
        if (byte === START) [this.place, this.lastByte] = ['inside', byte];
        else if (!PADDING.has(byte)) throw new NotMllpError('it sent bytes outside an MLLP frame');
        continue;
      }
      const end = this.endIn(chunk, at);
      const part = chunk.subarray(at, end);
      at += part.length + 1;
      this.lastByte = part.at(-1);
      if (this.place === 'inside') {
        this.hold(part);
        // What is held ends with the file separator, or may do so.
        if (this.length > this.maxBytes + 1) {
          this.place = 'skipping';
          yield { bytes: this.release().subarray(0, this.maxBytes), isCut: true };
        } else if (end !== undefined) yield { bytes: withoutAbandoned(this.release().subarray(0, -1)), isCut: false };
      }
      if (end !== undefined) this.place = 'between';
    }
  }

  /** Where the line end after a file separator is. A file separator alone is part of a text. */
  private endIn(chunk: Buffer, from: number): number | undefined {
    const isLineEnd = (at: number): boolean => chunk[at] === RETURN || chunk[at] === LINE_FEED;
    if (this.lastByte === END && isLineEnd(from)) return from;
    for (let at = chunk.indexOf(END, from); at >= 0; at = chunk.indexOf(END, at + 1)) {
      if (isLineEnd(at + 1)) return at + 1;
    }
    return undefined;
  }

  /** One buffer that doubles, since a list of one-byte chunks would take a hundred times the limit. */
  private hold(part: Buffer): void {
    const length = this.length + part.length;
    if (length > this.held.length) this.held = Buffer.concat([this.held], Math.max(length, 2 * this.held.length));
    this.length += part.copy(this.held, this.length);
  }

  private release(): Buffer {
    const bytes = this.held.subarray(0, this.length);
    [this.held, this.length] = [Buffer.alloc(0), 0];
    return bytes;
  }
}

/** A sender that gave up on a frame begins a new one inside it. */
const withoutAbandoned = (bytes: Buffer): Buffer => bytes.subarray(bytes.lastIndexOf(NEW_MESSAGE) + 1);
