import { measure, type Stated, unknownVariable, unreadable } from '../meaning/measure';
import { nameKey, type Term } from '../meaning/terms';
import { isElapsed, parseHours, parseTimestamp } from '../meaning/times';
import type { Entry } from '../pure/draft';
import { clip, quote } from '../pure/notes';
import type { Conventions } from '../pure/settings';

export type When = Pick<Entry, 'hour' | 'time'>;

export interface StatedTime {
  readonly hour?: string;
  readonly minute?: string;
  readonly time?: string;
  readonly date?: string;
}

/** Reads when a row was measured. Where it cannot, it adds a note to `entries` and returns nothing. */
export function readWhen(
  stated: StatedTime,
  where: string,
  conventions: Conventions,
  entries: Entry[],
): When | undefined {
  const fail = (cause: string): undefined => void entries.push(unreadable(where, cause));
  const assume = (subject: string): void => void entries.push({ note: { kind: 'assumed', subject } });
  const { date, time } = stated;
  const clock = date && !time && stated.hour && isElapsed(stated.hour) ? stated.hour : time;
  const elapsed = stated.hour || stated.minute;
  if (elapsed && clock === time) {
    const count = parseHours(elapsed);
    if (count === undefined) return fail(`${quote(elapsed)} is not a number of ${stated.hour ? 'hours' : 'minutes'}`);
    return { hour: stated.hour ? count : count / 60 };
  }
  const text = date && clock && /^\d\d?:/.test(clock) ? `${date} ${clock}` : clock || date;
  if (!text) return fail('it has no time');
  if (isElapsed(text)) {
    assume('Times have no date, and are read as hours and minutes since admission');
    return { hour: parseHours(text) };
  }
  const parsed = parseTimestamp(text, where, conventions);
  if (!parsed) {
    const hint = parseHours(text) === undefined ? '' : '; hours since admission belong under "hour"';
    return fail(`${quote(text)} is not a date and time${hint}`);
  }
  if (parsed.dateOnly) assume('Some times are a date alone, and are read as midnight');
  return { time: parsed.moment };
}

/** FHIR's words, and the letters of HL7 table 0085. */
export function statusOf(text: string): Entry['status'] {
  const key = nameKey(text);
  if (/^(corrected|correction|amended|c)$/.test(key)) return 'corrected';
  if (/^(cancell?ed|enteredinerror|withdrawn|deleted|retracted|d|w|x)$/.test(key)) return 'withdrawn';
  return /^(preliminary|registered|p|r|s|i)$/.test(key) ? 'preliminary' : undefined;
}

export interface StatedObservation extends Stated {
  readonly name: string;
  readonly term: Term | 'ignore' | undefined;
  readonly source?: string;
}

/** Adds what one stated value comes to. `shared` is its time, status and id. */
export function addObservation(
  entries: Entry[],
  stated: StatedObservation,
  shared: Entry,
  conventions: Conventions,
): void {
  const { term, source } = stated;
  if (term === 'ignore') return;
  for (const entry of term ? measure(term, stated, conventions) : [unknownVariable(stated.name)]) {
    if (source) entry.source = clip(source, 100);
    entries.push(Object.assign(entry, shared));
  }
}
