import { withoutUndefined } from '#engine';
import { setProfile } from '../../meaning/profile';
import { WINDOW_HOURS } from '../../pure/case';
import { type Draft, type Entry, HOUR_MS, mergeDrafts } from '../../pure/draft';
import type { ReadContext } from '../reader';
import type { LocatedEncounter } from './encounter';
import type { Patient } from './patients';

export interface Referred {
  /** The key of the encounter that the resource names. */
  readonly encounter?: string;
  readonly entries: readonly Entry[];
}

/** A stay that is known only by what refers to it. */
export const unseenEncounter = (key: string, place: string): LocatedEncounter => ({
  id: key.replace(/^.*\|/, ''),
  keys: [key],
  place,
  disposition: [],
  locations: [],
  places: [],
  notes: [],
});

/** By reference where that names a stay, and otherwise by time: laboratories refer to the hospital stay, or to none. */
export function assignEntries(
  items: readonly Referred[],
  stays: readonly LocatedEncounter[],
  areIcu: boolean,
): { entriesOf: Entry[][]; outside: number } {
  const lastStart = stays.reduce((last, { admitted }) => Math.max(last, admitted?.ms ?? -Infinity), -Infinity);
  const spans = stays.map(({ admitted: { ms: from } = { ms: NaN }, end }) => {
    const window = from + WINDOW_HOURS * HOUR_MS;
    const over = end ? end.ms + (end.dayOnly ? 24 * HOUR_MS : 0) : areIcu && from === lastStart ? Infinity : window;
    // A discharge never shortens the first window.
    return { from, to: areIcu ? Math.max(over, window) : over, entries: [] as Entry[] };
  });
  const byKey = new Map(stays.flatMap(({ keys }, index) => keys.map((key) => [key, spans[index]] as const)));
  const [only] = stays.length === 1 ? stays : [];
  const unplaced: Entry[] = [];
  for (const { encounter, entries } of items) {
    const referred = byKey.get(encounter ?? '');
    for (const entry of entries) {
      const at = entry.time?.ms ?? NaN;
      const until = entry.until?.time?.ms ?? at;
      const own = referred ? [referred] : spans.filter(({ from, to }) => until >= from && at <= to);
      if (own.length === 0 && only && (encounter === undefined || encounter === only.partOf)) own.push(...spans);
      if (own.length === 0) unplaced.push(entry);
      for (const span of own) span.entries.push(entry);
    }
  }
  // A later version of a result follows the earlier ones, whatever its own time.
  const ids = spans.map(({ entries }) => new Set(unplaced.length > 0 ? entries.map(({ id }) => id) : []));
  const outside = unplaced.filter((entry) => {
    const own = spans.filter((_, index) => entry.id !== undefined && ids[index]?.has(entry.id));
    for (const span of own) span.entries.push(entry);
    return own.length === 0;
  });
  return { entriesOf: spans.map(({ entries }) => entries), outside: outside.length };
}

export function patientDraft(caseId: string, patient: Patient | undefined, context: ReadContext): Draft {
  const { birthDate = '', gender = '', ...identity } = patient ?? {};
  const draft: Draft = { caseId, ...identity, entries: [] };
  setProfile(draft, 'birth_date', birthDate, 'FHIR', context);
  setProfile(draft, 'sex', gender, 'FHIR', context);
  return draft;
}

/** Adds what an Encounter resource says. The draft keeps that too, since a later version may replace it. */
export function withEncounter(draft: Draft, stay: LocatedEncounter): Draft {
  const { issued, version, state, start, end, isIcu, locations, places, notes, partOf } = stay;
  const encounter = withoutUndefined({ issued, version, state, start, end, isIcu, locations });
  const parentCaseId = partOf?.replace(/^.*\|/, '');
  const piece = { ...draft, parentCaseId, encounter, places: [...places], entries: [...draft.entries, ...notes] };
  return withoutUndefined({ ...mergeDrafts(draft.caseId, [piece]), issued });
}
