import type { Field } from '../meaning/fields';
import { measure, type Stated, unknownVariable, unreadable } from '../meaning/measure';
import { isMissing } from '../meaning/numbers';
import { nameKey, type Term } from '../meaning/terms';
import { isElapsed, parseDuration, parseHours, parseTimestamp } from '../meaning/times';
import { isDosed } from '../meaning/units';
import { findVariable } from '../pure/catalogue';
import { type Entry, HOUR_MS } from '../pure/draft';
import { clip, quote } from '../pure/notes';
import type { Conventions } from '../pure/settings';
import { isSupport } from '../pure/support';
import { screenSpecimen, specimenOf } from './specimen';

export type When = Pick<Entry, 'hour' | 'time' | 'until'>;

/** The text of a row's field, which is empty where it has none. */
export type Cell = (field: Field) => string;

interface StatedTime {
  readonly hour?: string;
  readonly minute?: string;
  readonly time?: string;
  readonly date?: string;
}

/** Reads when a row was measured. Where it cannot, it adds a note to `entries` and returns nothing. */
function readWhen(stated: StatedTime, where: string, conventions: Conventions, entries: Entry[]): When | undefined {
  const fail = (cause: string): undefined => void entries.push(unreadable(where, cause));
  const assume = (subject: string): void => void entries.push({ note: { kind: 'assumed', subject } });
  const { date, time } = stated;
  const clock = date && !time && stated.hour && isElapsed(stated.hour) ? stated.hour : time;
  const elapsed = stated.hour || stated.minute;
  if (elapsed && clock === time) {
    const count = parseHours(elapsed);
    const span = count === undefined ? parseDuration(elapsed) : undefined;
    if (span !== undefined) return { hour: span };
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
    const span = parseDuration(text);
    if (span !== undefined) return { hour: span };
    const hint = parseHours(text) === undefined ? '' : '; hours since admission belong under "hour"';
    return fail(`${quote(text)} is not a date and time${hint}`);
  }
  if (parsed.dateOnly) assume('Some times are a date alone, and are read as midnight');
  return { time: parsed.moment };
}

/** Reads when a row was measured, or when what it tells of began and ended. `known` spares reading the start. */
export function readPeriod(
  cell: Cell,
  where: string,
  conventions: Conventions,
  entries: Entry[],
  known?: When,
): When | undefined {
  const stated = { hour: cell('hour'), minute: cell('minute'), time: cell('time'), date: cell('date') };
  if (!stated.hour && !stated.minute && !stated.time)
    [stated.hour, stated.time] = [cell('start_hour'), cell('start_time')];
  const when = known ?? readWhen(stated, where, conventions, entries);
  const [hour, time] = [cell('end_hour'), cell('end_time')];
  if (!when || (isMissing(hour) && isMissing(time))) return when;
  // A clock's reading takes the row's date, and lies on the next day if it is before the start.
  const date = /^\d\d?:/.test(time) ? cell('date') : '';
  const until = readWhen({ hour: isMissing(hour) ? '' : hour, time, date }, where, conventions, entries);
  if (date && until?.time && when.time && until.time.ms < when.time.ms) {
    return { ...when, until: { time: { ...until.time, ms: until.time.ms + 24 * HOUR_MS } } };
  }
  return until && { ...when, until };
}

/** FHIR's words, and the letters of HL7 table 0085. */
function statusOf(text: string): Entry['status'] {
  const key = nameKey(text);
  if (/^(corrected|correction|amended|c)$/.test(key)) return 'corrected';
  if (/^(cancell?ed|enteredinerror|withdrawn|deleted|retracted|d|w|x)$/.test(key)) return 'withdrawn';
  return /^(preliminary|registered|p|r|s|i)$/.test(key) ? 'preliminary' : undefined;
}

const NOT_GIVEN =
  /^(order(ed)?|prescribed|planned|scheduled|due|pending|draft|intended|notgiven|notdone|notadministered|missed|refused|rewritten)$/;
const ENDED = /^(stop(ped)?|paused?|held|(on)?hold|discontinued|ended|off)$/;

interface Circumstances {
  readonly source?: string;
  readonly specimen?: string;
  readonly status?: string;
}

export const circumstancesOf = (cell: Cell): Circumstances => ({
  source: cell('source'),
  specimen: cell('specimen'),
  status: cell('status'),
});

export interface StatedObservation extends Stated, Circumstances {
  readonly name: string;
  readonly term: Term | 'ignore' | undefined;
  /** The same value in other columns. De-identified exports blank a result's text, and keep its number beside it. */
  readonly others?: readonly Pick<Stated, 'value' | 'unit'>[];
}

/** Adds what one stated value comes to. `shared` is its time, status and id. */
export function addObservation(
  entries: Entry[],
  stated: StatedObservation,
  shared: Entry,
  conventions: Conventions,
): void {
  const { term, source, status } = stated;
  const specimen = stated.specimen || source ? specimenOf([stated.specimen ?? '', source ?? '']) : undefined;
  if (term === 'ignore') return;
  const startsAndStops = term !== undefined && isSupport(term.variable);
  const read = !term
    ? [unknownVariable(stated.name, stated.unit)]
    : startsAndStops
      ? measureSupport(term, stated, shared.until !== undefined, conventions)
      : measureAny(term, stated, conventions);
  for (const measured of read) {
    const entry = screenSpecimen(measured, specimen, false);
    // A sedative's name is its source, by which its stop is matched to its start.
    if (source && !term?.sedative) entry.source = clip(source, 100);
    if (status) entry.status = statusOf(status);
    Object.assign(entry, shared);
    if (!startsAndStops && entry.until) {
      // What is collected over a period is known at its end.
      if (findVariable(entry.variable ?? '')?.kind === 'amount')
        [entry.hour, entry.time] = [entry.until.hour, entry.until.time];
      delete entry.until;
    }
    entries.push(entry);
  }
}

function measureAny(term: Term, stated: StatedObservation, conventions: Conventions): Entry[] {
  const entries = measure(term, stated, conventions);
  if (!stated.others?.length) return entries;
  const [first] = entries;
  const saysNothing =
    first?.note?.kind === 'unreadable' || (first?.value === undefined && isMissing(String(stated.value)));
  const lacksRate = first?.note?.kind === 'rate' || first?.note?.kind === 'bolus';
  const [next, ...others] = stated.others.filter(({ value }) => !isMissing(String(value)));
  if (!next || !(saysNothing || lacksRate)) return entries;
  const again = measureAny(term, { ...stated, ...next, others }, conventions);
  return saysNothing || again[0]?.value !== undefined ? again : entries;
}

function measureSupport(term: Term, stated: StatedObservation, hasEnd: boolean, conventions: Conventions): Entry[] {
  const { variable } = term;
  const status = nameKey(stated.status ?? '');
  if (NOT_GIVEN.test(status) && variable !== 'treatment_limit')
    return [{ note: { kind: 'ordered', subject: variable } }];
  // Beside an end, such a word tells why the period ended.
  if (ENDED.test(status) && !hasEnd) return [{ variable, source: term.source, value: 0 }];
  const entries = measureAny(term, stated, conventions);
  if (!hasEnd || entries.some(({ value, note }) => value !== undefined || note?.kind === 'unreadable')) return entries;
  // A period with no rate, or with its amount or its length in place of one, still says that the support ran.
  return measure(term, { value: isDosed(term) ? undefined : 1, where: stated.where });
}
