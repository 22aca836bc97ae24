// HL7 v2.5.1, section 2.9: the processing rules of original and enhanced mode.
import { randomBytes } from 'node:crypto';
import type { MessageHeader } from './message-header';

/** HL7 table 0357. */
const CONDITIONS = {
  100: 'Segment sequence error',
  101: 'Required field missing',
  202: 'Unsupported processing id',
  207: 'Application internal error',
} as const;

export interface Failure {
  /** Whether the same message may succeed later. */
  readonly isPassing: boolean;
  readonly condition: keyof typeof CONDITIONS;
  readonly cause: string;
}

/** MSA-3 holds 80 characters, and ERR-8 holds 250. */
const [SHORT_TEXT, LONG_TEXT] = [80, 250];

/** The codes that a message is answered with, in order. MSH-15 and MSH-16 may ask for two, or for none (table 0155). */
export function codesFor(header: MessageHeader, failure?: Pick<Failure, 'isPassing'>): string[] {
  if (header.component(9, 1).toUpperCase() === 'ACK') return [];
  const letter = !failure ? 'A' : failure.isPassing ? 'R' : 'E';
  const asked = [15, 16].map((field) => header.field(field).trim().toUpperCase());
  if (!asked.some((when) => /^(AL|NE|ER|SU)$/.test(when))) return [`A${letter}`];
  const codes = [`C${letter}`, `A${letter}`].filter((_, at) => ['AL', failure ? 'ER' : 'SU'].includes(asked[at]!));
  // What was not accepted never reaches the application.
  return failure ? codes.slice(0, 1) : codes;
}

/** In the sender's own delimiters and character set. */
export function acknowledgment(header: MessageHeader, code: string, failure?: Failure): Buffer {
  const [component = '^'] = header.field(2);
  const now = `${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}+0000`;
  const version = header.field(12) || '2.5.1';
  const type = ['ACK', header.component(9, 2), ...(/^2\.[0-3]$/.test(version) ? [] : ['ACK'])].join(component);
  const route = [header.field(5) || 'CONSILIUM', ...[6, 3, 4].map((field) => header.field(field))];
  const id = randomBytes(10).toString('hex');
  const msh = ['MSH', header.field(2), ...route, now, '', type, id, header.field(11) || 'P', version];
  const segments = [
    header.field(18) ? [...msh, '', '', '', '', '', header.field(18)] : msh,
    ['MSA', code, header.field(10), ...(failure ? [escaped(failure.cause.slice(0, SHORT_TEXT), header)] : [])],
  ];
  if (failure) {
    const condition = [failure.condition, CONDITIONS[failure.condition], 'HL70357'].join(component);
    segments.push(['ERR', '', '', condition, 'E', '', '', '', escaped(failure.cause.slice(0, LONG_TEXT), header)]);
  }
  return Buffer.from(segments.map((fields) => `${fields.join(header.separator)}\r`).join(''), 'latin1');
}

/** As printable ASCII, which every character set of table 0211 shares. */
function escaped(text: string, header: MessageHeader): string {
  const delimiters = header.separator + header.field(2);
  const escape = delimiters[3];
  return [...text.replace(/[^ -~]/gu, '?')]
    .map((character) => {
      const letter = 'FSRETP'[delimiters.indexOf(character)];
      return !letter ? character : escape ? escape + letter + escape : ' ';
    })
    .join('');
}
