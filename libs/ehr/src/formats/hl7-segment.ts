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

/** One segment of an HL7 v2 message. Fields and components are numbered as in the standard, from 1. */
export class Segment {
  readonly name: string;
  private readonly fields: string[];

  constructor(
    text: string,
    private readonly delimiters: Delimiters,
  ) {
    this.fields = text.split(delimiters.field, MOST_FIELDS);
    this.name = this.fields[0] ?? '';
    // MSH-1 is the separator itself.
    if (this.name === 'MSH') this.fields.splice(1, 0, delimiters.field);
  }

  /** A component of the field's first repetition, or the empty string. */
  get(field: number, component = 1): string {
    return this.repetitions(field)[0]?.[component - 1] ?? '';
  }

  /** Each repetition of a field, as its components. */
  repetitions(field: number): string[][] {
    const { repetition, component, subcomponent } = this.delimiters;
    return (this.fields[field] ?? '')
      .split(repetition, MOST_REPETITIONS + 1)
      .map((one) =>
        one.split(component, MOST_FIELDS).map((text) => this.unescape(text.split(subcomponent, 1)[0] ?? '')),
      );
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
