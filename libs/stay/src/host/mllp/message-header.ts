import { parseTime } from '#ehr';
import { HOUR_MS } from '#ehr/pure';
import { InputError } from '#engine';

/** HL7 table 0211, as `TextDecoder` names each. MLLP cannot carry UTF-16 or UTF-32, whose bytes may be its own. */
const ENCODINGS: readonly (readonly [RegExp, string])[] = [
  [/^(?:ISO)?8859(\d+)$/, 'iso-8859-$1'],
  [/^(?:WINDOWS|CP)(125\d)$/, 'windows-$1'],
  [/^(UNICODE)?UTF8$/, 'utf-8'],
  [/^ISOIR(14|87|159)$/, 'iso-2022-jp'],
  [/^GB18030\d*$/, 'gb18030'],
  [/^KSX1001$/, 'euc-kr'],
  [/^BIG5$/, 'big5'],
];
/** Senders write these whatever they send, so the text is read as a file's would be. */
const UNSPECIFIC = /^(|(US)?ASCII|ISOIR6|UNICODE)$/;
const LONGEST_HEADER = 4096;
/** No zone's clocks are further behind UTC. */
const WESTERNMOST_MS = 12 * HOUR_MS;

/** The MSH segment of a frame. Each character stands for one byte, so a field can be sent back exactly as it came. */
export class MessageHeader {
  private constructor(
    readonly separator: string,
    private readonly fields: readonly string[],
  ) {}

  /** For answering a frame that has none. */
  static readonly BLANK = new MessageHeader('|', ['MSH', '^~\\&']);

  static of(bytes: Buffer): MessageHeader | undefined {
    const start = bytes.toString('latin1', 0, LONGEST_HEADER);
    const [, line, separator] = /^(?:\xef\xbb\xbf)?\s*(MSH([^\w\s])[^\w\s]{2}[^\r\n]*)/.exec(start) ?? [];
    return line && separator ? new MessageHeader(separator, line.split(separator)) : undefined;
  }

  /** Numbered as in the standard, from MSH-2. */
  field(number: number): string {
    return this.fields[number - 1] ?? '';
  }

  component(field: number, number: number): string {
    return (this.field(field).split(this.field(2).charAt(0))[number - 1] ?? '').trim();
  }

  /** The latest time that MSH-7 can mean, in epoch milliseconds. A bare date tells too little. */
  writtenBy(timezone?: string): number | undefined {
    const text = this.component(7, 1);
    const moment = /^\d{12}/.test(text) ? parseTime(text, 'MSH-7', { timezone })?.moment : undefined;
    return moment && moment.ms + (moment.local ? WESTERNMOST_MS : 0);
  }

  /** The message in UTF-8, from the character set of MSH-18. Its last repetition is the widest. */
  toUtf8(bytes: Buffer): Buffer {
    const stated = this.field(18).split(this.field(2).charAt(1)).findLast(Boolean) ?? '';
    const name = stated.toUpperCase().replace(/[^A-Z\d]/g, '');
    const isAscii = !bytes.some((byte) => byte > 0x7f || byte === 0x1b);
    if (isAscii || UNSPECIFIC.test(name)) return bytes;
    const known = ENCODINGS.find(([pattern]) => pattern.test(name));
    if (!known) throw new InputError(`The character set in MSH-18, ${stated}, is not supported. Send UNICODE UTF-8`);
    try {
      const decoder = new TextDecoder(name.replace(...known), { fatal: true });
      return Buffer.from(decoder.decode(bytes, { stream: true }) + decoder.decode());
    } catch {
      throw new InputError(`The message cannot be read as ${stated}, which MSH-18 says that it is`);
    }
  }
}
