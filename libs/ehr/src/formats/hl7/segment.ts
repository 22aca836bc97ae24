import type { Term } from '../../meaning/terms';
import { type Coding, pickUnit } from '../coded-term';

/** The separators that a message declares in MSH-1 and MSH-2. */
export interface Delimiters {
  readonly field: string;
  readonly component: string;
  readonly repetition: string;
  readonly escape: string;
  readonly subcomponent: string;
}

export function delimitersOf(header: string): Delimiters {
  const [field = '|', ...rest] = header.slice(3, 8);
  const end = rest.indexOf(field);
  const [component = '^', repetition = '~', escape = '\\', subcomponent = '&'] = end < 0 ? rest : rest.slice(0, end);
  return { field, component, repetition, escape, subcomponent };
}

const MOST_FIELDS = 60;
/** More values than this in one field are a waveform. */
export const MOST_REPETITIONS = 5;

type Repetitions = readonly (readonly string[])[];

/** One segment of an HL7 v2 message. Fields and components are numbered as in the standard, from 1. */
export class Segment {
  readonly name: string;
  private readonly fields: string[];
  /** A result's code alone is asked for a dozen times. */
  private readonly split: Repetitions[] = [];

  constructor(
    text: string,
    private readonly delimiters: Delimiters,
    /** Names the segment in a warning, such as `line 12`. */
    readonly where: string,
  ) {
    this.fields = text.split(delimiters.field, MOST_FIELDS);
    this.name = this.fields[0] ?? '';
    // MSH-1 is the separator itself.
    if (this.name === 'MSH') this.fields.splice(1, 0, delimiters.field);
  }

  /** A component of the field's first repetition, or the empty string. */
  get(field: number, component = 1): string {
    return this.fields[field] ? (this.repetitions(field)[0]?.[component - 1] ?? '') : '';
  }

  /** Each repetition of a field, as its components. */
  repetitions(field: number): Repetitions {
    const { repetition, component, subcomponent } = this.delimiters;
    return (this.split[field] ??= (this.fields[field] ?? '')
      .split(repetition, MOST_REPETITIONS + 1)
      .map((one) =>
        one.split(component, MOST_FIELDS).map((text) => this.unescape(text.split(subcomponent, 1)[0] ?? '')),
      ));
  }

  /** Each repetition of a field, as its components, and each of those as its subcomponents. */
  subcomponents(field: number): string[][][] {
    const { repetition, component, subcomponent } = this.delimiters;
    return (this.fields[field] ?? '')
      .split(repetition, MOST_FIELDS)
      .map((one) =>
        one.split(component, MOST_FIELDS).map((text) => text.split(subcomponent, 9).map((it) => this.unescape(it))),
      );
  }

  /** The one or two codings of a coded field. */
  codings(field: number): Coding[] {
    const [parts = []] = this.repetitions(field);
    return [0, 3].map((at) => ({
      code: parts[at] || undefined,
      display: parts[at + 1] || undefined,
      system: parts[at + 2] || undefined,
    }));
  }

  /** The codes and texts of a coded field, without their systems. */
  words(field: number): string[] {
    const [parts = []] = this.repetitions(field);
    return [0, 1, 3, 4, 8].flatMap((at) => parts[at] || []);
  }

  unit(field: number, term?: Term): string | undefined {
    // Senders often forget to escape the caret in 10^3/uL.
    return /^x?10$/i.test(this.get(field)) ? `10*${this.get(field, 2)}` : pickUnit(this.words(field), term);
  }

  private unescape(written: string): string {
    const { field, component, repetition, escape, subcomponent } = this.delimiters;
    const text = written.trim();
    // Two quotation marks are HL7's null.
    if (text === '""') return '';
    if (!text.includes(escape)) return text;
    const meanings = new Map(Object.entries({ F: field, S: component, R: repetition, E: escape, T: subcomponent }));
    return text
      .split(escape)
      .map((part, index, parts) =>
        index % 2 === 0 ? part : (meanings.get(part) ?? escape + part + (index < parts.length - 1 ? escape : '')),
      )
      .join('');
  }
}

export const firstOf = (segments: readonly Segment[], name: string): Segment | undefined =>
  segments.find((segment) => segment.name === name);
