import { InputError, TooLargeError, withoutUndefined } from '#engine';
import { type AtHour, type ClinicalCase, compareObservations, type Observation, type Profile } from './case';
import { CASE_RULES, type CaseRules, type Catalogue, variableIn } from './case-rules';
import { condensed } from './condense';
import { type Draft, type Moment, NOTHING_MEASURED } from './draft';
import { type Note, type NoteCount, plural, Tally } from './notes';
import { firstTime, place, withoutStrays } from './place';
import { inOtherUnit, isPossible } from './ranges';
import { reconcile } from './reconcile';
import { roundHour, shortHour } from './rounding';
import { newestById, newestBySlot, type Placed } from './supersede';
import { asChanges, atUnknownRate, isSupport } from './support';
import { thinned } from './thin';
import { EARLIEST_LASTING_HOUR, lastingAt, type Window, windowAt } from './window';

const MOST_OBSERVATIONS = 100_000;

/** The models were fitted on adults with 48 hours of routine ICU charting. */
export const ADULT_AGE = 18;
const SHORT_STAY_HOURS = 36;
/** Training scores every bundle on its stays' first 12 and 24 hours too. On the first 6 the shipped one is under AUROC 0.8. */
export const FIRST_CHECKED_HOUR = 12;
const FEW_OBSERVATIONS = 30;
const FEW_VARIABLES = 5;

export interface BuiltCase {
  readonly case: ClinicalCase;
  /** The case's own warnings, as counts. */
  readonly notes: readonly NoteCount[];
}

export class UnusableCaseError extends InputError {
  constructor(
    message: string,
    readonly notes: readonly NoteCount[],
  ) {
    super(message);
  }
}

export interface BuildOptions {
  readonly rules?: CaseRules;
  /** Where the window ends. It wins over what the draft asks for. Version 1 knows only the first window. */
  readonly atHour?: AtHour;
  /** Values of the window that come after this hour are passed over, as if they had not arrived yet. */
  readonly untilHour?: number;
}

/** The one way from a draft to a case, whatever the format. Throws `InputError` where nothing can be used. */
export function buildCase(draft: Draft, options: BuildOptions = {}): BuiltCase {
  const { rules = CASE_RULES, untilHour = Infinity } = options;
  const { catalogue, version } = rules;
  const tally = new Tally(rules);
  const { origin, stated } = standingValues(draft, rules, tally);

  const atHour = version === 1 ? undefined : (options.atHour ?? draft.atHour);
  const lastHour = lastHourOf(stated, catalogue);
  const window = windowAt(atHour, lastHour, catalogue);
  const end = Math.min(window.to, untilHour);
  // A whole stay is read to be sent on, and is condensed where it arrives.
  const isKeptWhole = version === 1 || catalogue.windowHours === Infinity;
  const read = isKeptWhole ? stated : condensed(stated, Math.min(end, lastHour), catalogue, tally);
  const placed = version === 1 ? read : inCanonicalUnits(read, end, catalogue, tally);
  const lasting = lastingAt(window, placed.filter(lastsIn(catalogue)).filter(isUsableIn(catalogue)), catalogue);
  const charted = reconcile(screen(placed, { window, lasting, untilHour }, catalogue, tally), rules, tally);

  if (charted.length === 0 && !draft.warnings?.includes(NOTHING_MEASURED)) {
    const reasons = tally.warnings().slice(0, 5);
    throw new UnusableCaseError(['The case has no usable observation', ...reasons].join('. '), tally.counts());
  }
  const observations = [...lasting.map((it) => carry(it, window, tally)), ...charted].sort(compareObservations);
  if (observations.length > MOST_OBSERVATIONS) {
    throw new TooLargeError(`The case has ${observations.length} observations; the limit is ${MOST_OBSERVATIONS}`);
  }
  const profile = profileOf(draft, origin, tally);
  flagExtremes(observations, catalogue, tally);
  flagUnvalidated(profile, observations, window, catalogue, tally);
  const { caseId, patientId, patientIdentifiers, encounterId, fhirReferences } = draft;
  const unreadHours = version === 1 ? 0 : roundHour(Math.max(lastHour, draft.recordEndHour ?? 0) - window.to);
  return {
    case: withoutUndefined({
      ...{ caseId, patientId, patientIdentifiers, encounterId, fhirReferences },
      ...(atHour !== undefined && { atHour: window.to, fromHour: window.from }),
      ...(unreadHours > 0 && { unreadHours }),
      profile,
      observations,
      warnings: [...new Set([...(draft.warnings ?? []), ...tally.warnings()])],
    }),
    notes: tally.counts(),
  };
}

/** The entries that no later version has replaced or withdrawn, each at its hour. */
function standingValues(draft: Draft, rules: CaseRules, tally: Tally): { origin?: Moment; stated: readonly Placed[] } {
  const isReleased = rules.version === 1;
  const newest = newestById(isReleased ? draft.entries : thinned(draft.entries, rules.catalogue), tally);
  const entries = isReleased ? newest : withoutStrays(newest, draft.admitted !== undefined, rules, tally);
  const origin = draft.admitted ?? firstTime(entries, tally);
  return { origin, stated: newestBySlot(place(entries, origin, rules, tally), tally) };
}

/** The hours from admission on at which a record says something, in order, and what they count from. */
export function recordedHours(draft: Draft, rules: CaseRules): { origin?: Moment; hours: number[] } {
  const { origin, stated } = standingValues(draft, rules, new Tally(rules));
  const hours = new Set<number>();
  for (const entry of stated) {
    for (const hour of [entry.hour, entry.until?.hour ?? -1])
      if (hour >= 0 && !hours.has(hour) && isRecorded(entry, rules.catalogue)) hours.add(hour);
  }
  return { origin, hours: [...hours].sort((a, b) => a - b) };
}

const isUsableIn =
  (catalogue: Catalogue) =>
  ({ variable, value }: Placed): boolean =>
    value !== undefined && variableIn(catalogue, variable) !== undefined && isPossible(variable, value, catalogue);

function lastsIn({ variables }: Catalogue): (entry: Placed) => boolean {
  const names = new Set(variables.filter(({ lasts }) => lasts).map(({ name }) => name));
  return ({ variable }) => names.has(variable);
}

/** A drug counts whatever its number, which may not be a rate yet. */
const isRecorded = (entry: Placed, catalogue: Catalogue): boolean =>
  isUsableIn(catalogue)(entry) || (Boolean(entry.value) && isSupport(entry.variable, catalogue));

/** Where the record ends. */
function lastHourOf(placed: readonly Placed[], catalogue: Catalogue): number {
  let last = 0;
  // Records mostly run forwards, so from the end few values need the check.
  for (let index = placed.length - 1; index >= 0; index -= 1) {
    const entry = placed[index] as Placed;
    const end = Math.max(entry.hour, entry.until?.hour ?? 0);
    if (end > last && isRecorded(entry, catalogue)) last = end;
  }
  return last;
}

/** Settles the units that only the whole course can: what came with none, and doses that need the weight. */
function inCanonicalUnits(stated: readonly Placed[], lastHour: number, catalogue: Catalogue, tally: Tally): Placed[] {
  // Nothing after the window may shape what is in it.
  const known = stated.filter(({ hour }) => hour >= EARLIEST_LASTING_HOUR && hour <= lastHour);
  const doubted = inOtherUnit(known, tally);
  const weights = known.filter(({ variable }) => variable === 'weight').filter(isUsableIn(catalogue));
  const lasts = lastsIn(catalogue);
  const [support, others]: [Placed[], Placed[]] = [[], []];
  for (const entry of stated) {
    if (entry.value !== undefined && lasts(entry) && isSupport(entry.variable, catalogue)) {
      support.push(doubted.has(entry) ? atUnknownRate(entry) : entry);
    } else if (!doubted.has(entry)) others.push(entry);
  }
  weights.sort((a, b) => a.hour - b.hour);
  return others.concat(asChanges(support, weights, catalogue, tally));
}

interface Selection {
  readonly window: Window;
  /** These lie before the window, and are not left out. */
  readonly lasting: readonly Placed[];
  readonly untilHour: number;
}

/** Keeps what lies in the window and is possible, once each, in order. */
function screen(placed: readonly Placed[], selection: Selection, catalogue: Catalogue, tally: Tally): Observation[] {
  const { window, lasting, untilHour } = selection;
  const before: Note = { kind: 'before', subject: String(shortHour(window.from)) };
  const after: Note =
    window.to === catalogue.windowHours ? { kind: 'late' } : { kind: 'after', subject: String(shortHour(window.to)) };
  const inWindow: Observation[] = [];
  for (const entry of placed) {
    const { variable, hour, value, source, note } = entry;
    if (value === undefined && note) tally.add(note);
    else if (hour < window.from) {
      if (!lasting.includes(entry)) tally.add(hour < 0 ? { kind: 'early' } : before);
    } else if (hour > window.to) tally.add(after);
    else if (hour <= untilHour) {
      if (note) tally.add(note);
      if (value !== undefined) inWindow.push(source ? { variable, hour, value, source } : { variable, hour, value });
    }
  }
  return inWindow.sort(compareObservations).filter((observation, index) => {
    const previous = inWindow[index - 1];
    const { variable, hour, value, source } = observation;
    if (!isPossible(variable, value, catalogue)) {
      tally.add({ kind: 'impossible', subject: variable, example: describe(observation) });
      return false;
    }
    if (previous?.hour !== hour || previous.variable !== variable || previous.value !== value) return true;
    // A line and a cuff that agree are one value, but nobody repeated anything.
    if (previous.source === source) tally.add({ kind: 'repeated' });
    return false;
  });
}

function carry({ variable, hour, value = 0, source, note }: Placed, { from }: Window, tally: Tally): Observation {
  if (note) tally.add(note);
  tally.add({ kind: 'carried', subject: variable, example: describe({ variable, hour, value }) });
  return { variable, hour: from, value, ...(source && { source }), since: hour };
}

const describe = ({ value, hour }: Observation): string => `${value} at hour ${shortHour(hour)}`;

function flagExtremes(observations: readonly Observation[], catalogue: Catalogue, tally: Tally): void {
  for (const observation of observations) {
    const range = variableIn(catalogue, observation.variable)?.plausible;
    if (range && (observation.value < range[0] || observation.value > range[1])) {
      tally.add({ kind: 'extreme', subject: observation.variable, example: describe(observation) });
    }
  }
}

function flagUnvalidated(
  { age }: Profile,
  observations: readonly Observation[],
  window: Window,
  catalogue: Catalogue,
  tally: Tally,
): void {
  const flag = (subject: string): void => tally.add({ kind: 'unvalidated', subject });
  const covered = (observations.at(-1)?.hour ?? window.from) - window.from;
  const variables = new Set(observations.map(({ variable }) => variable)).size;
  if (age !== undefined && age < ADULT_AGE) flag('the patient is a child, and the models were trained on adults');
  const short = `the record is short, covering ${Number(covered.toFixed(1))} of ${catalogue.windowHours} hours`;
  if (covered < (tally.rules.version === 1 ? SHORT_STAY_HOURS : FIRST_CHECKED_HOUR)) flag(short);
  else if (covered < SHORT_STAY_HOURS) tally.add({ kind: 'assumed', subject: `The risk is less certain: ${short}` });
  if (observations.length < FEW_OBSERVATIONS || variables < FEW_VARIABLES) {
    flag(`few measurements, only ${plural(observations.length, 'value')} of ${plural(variables, 'variable')}`);
  }
}

function profileOf(draft: Draft, origin: Moment | undefined, tally: Tally): Profile {
  const { sex, careUnit, admitted, birthDate, ward, bed, baselineCreatinine, chronicDialysis } = draft;
  let age = draft.age ?? (birthDate && origin ? yearsBetween(birthDate, origin) : undefined);
  // MIMIC-III hides ages over 89 by moving the birth 300 years back.
  if (age !== undefined && age >= 299 && age <= 312) {
    tally.add({ kind: 'corrected', subject: 'age', example: 'about 300 stands for over 89, read as 90' });
    age = 90;
  } else if (age !== undefined && !(age >= 0 && age <= 125)) {
    tally.add({ kind: 'impossible', subject: 'age', example: String(age) });
    age = undefined;
  }
  const admittedAt = admitted && formatMoment(admitted);
  return withoutUndefined({ age, sex, careUnit, admittedAt, ward, bed, baselineCreatinine, chronicDialysis });
}

function yearsBetween(birthDate: string, moment: Moment): number {
  const day = new Date(moment.ms).toISOString().slice(0, 10);
  const beforeBirthday = day.slice(5) < birthDate.slice(5);
  return Number(day.slice(0, 4)) - Number(birthDate.slice(0, 4)) - Number(beforeBirthday);
}

function formatMoment({ ms, local }: Moment): string {
  const iso = new Date(ms).toISOString().replace('.000Z', 'Z');
  return local ? iso.slice(0, -1) : iso;
}
