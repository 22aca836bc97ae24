import { withoutUndefined } from '#engine';
import type { Mapping } from '../../meaning/mapping';
import { careUnitOf, isIcu } from '../../meaning/profile';
import type { Entry, Moment } from '../../pure/draft';
import { clip, quote } from '../../pure/notes';
import { type EncounterVersion, followEncounter, notePlace, type Place, placesAround } from '../../pure/places';
import type { ReadContext } from '../reader';
import { keyOf, keysOf, type Scope, type Target } from './references';
import { issuedAt, listOf, momentOf, objectOf, stringOf, wordsOf } from './values';

export interface Encounter extends EncounterVersion {
  readonly id: string;
  /** What references may call it. */
  readonly keys: readonly string[];
  readonly base?: string;
  /** The file and the line. */
  readonly place: string;
  /** The codes and names of its discharge disposition. */
  readonly disposition: readonly string[];
  readonly partOf?: string;
  readonly isPlanned?: boolean;
  readonly isAcute?: boolean;
  /** What the encounter and its own Bundle say of its locations. */
  readonly places: readonly Place[];
  readonly notes: readonly Entry[];
}

/** SNOMED CT: intensive care unit, and admission to it. */
const ICU_CODES = new Set(['309904001', '305351004']);
const namesIcu = (word: string, mapping: Mapping): boolean => ICU_CODES.has(word) || isIcu(word, mapping);

/** The statuses of R4 and R5. Any other means that the patient is in hospital. */
const STATES: ReadonlyMap<unknown, EncounterVersion['state']> = new Map([
  ...['finished', 'discharged', 'completed', 'discontinued'].map((it) => [it, 'discharged'] as const),
  ...['cancelled', 'entered-in-error'].map((it) => [it, 'cancelled'] as const),
]);
/** FHIR's location-physical-type. */
const LEVELS: ReadonlyMap<string, Place['level']> = new Map([
  ['bd', 'bed'],
  ['ro', 'room'],
  ['wa', 'ward'],
  ...['si', 'bu', 'wi', 'lvl'].map((it) => [it, 'site'] as const),
]);

function placeOf(id: string, written: string | undefined, types: string[], form: unknown, mapping: Mapping): Place {
  const name = written && clip(written.normalize('NFKC'), 200);
  const unit = [name ?? '', ...types].find((it) => namesIcu(it, mapping));
  const level =
    wordsOf(form)
      .map((word) => LEVELS.get(word))
      .find(Boolean) ?? LEVELS.get(/^bed\b|^bed\d/i.test(name ?? '') ? 'bd' : /^room/i.test(name ?? '') ? 'ro' : '');
  return withoutUndefined({ id, name: name && clip(name), careUnit: unit && careUnitOf(unit), level });
}

/** Ids of contained Locations are alike from one resource to the next. */
const placeKey = (target: Target): string =>
  target.scope?.container ? `#${target.id}/${stringOf(target.scope.resource.name)}` : keyOf(target);

/** What a reference shows of a place, and the Locations of the same Bundle that it leads to. */
function placesAt(reference: unknown, form: unknown, scope: Scope, mapping: Mapping, depth = 0): Place[] {
  const target = scope.resolve(reference);
  const display = stringOf(objectOf(reference).display);
  const id = target ? placeKey(target) : display;
  if (id === undefined) return [];
  const shown = placeOf(id, display, display ? [] : [target?.id ?? ''], form, mapping);
  return [shown, ...(target?.scope && depth < 12 ? readLocation(target.scope, id, mapping, depth + 1) : [])];
}

/** A Location under the given key, and what it shows of the one that it is part of. */
export function readLocation(scope: Scope, id: string, mapping: Mapping, depth = 0): Place[] {
  const { name, alias, type, physicalType, form, partOf } = scope.resource;
  const types = [...wordsOf(type), ...[alias].flat().flatMap((it) => stringOf(it) ?? [])];
  const outer = placesAt(partOf, undefined, scope, mapping, depth);
  return [{ ...placeOf(id, stringOf(name), types, physicalType ?? form, mapping), partOf: outer[0]?.id }, ...outer];
}

export function readEncounter(scope: Scope, id: string, place: string, context: ReadContext): Encounter {
  const { resource } = scope;
  const { mapping } = context;
  const period = objectOf(resource.actualPeriod ?? resource.period);
  const isPlanned = resource.status === 'planned';
  const words = [
    ...[resource.class, resource.type, resource.serviceType].flatMap(wordsOf),
    ...listOf(resource.identifier).map(({ system }) => stringOf(system)?.split('/').at(-1) ?? ''),
  ];
  const stops = listOf(resource.location)
    .filter(({ status }) => !isPlanned && status !== 'planned' && status !== 'reserved')
    .map((it) => ({ it, places: placesAt(it.location, it.physicalType ?? it.form, scope, mapping) }));
  const [written, partOf] = [stringOf(period.start), scope.resolve(resource.partOf)];
  const start = isPlanned ? undefined : momentOf(written, context);
  const isUnreadable = written !== undefined && !isPlanned && !start;
  return {
    id,
    keys: [id, ...keysOf(scope)],
    base: scope.base,
    place,
    issued: issuedAt(resource, context),
    version: Number(/^\d{1,15}$/.exec(stringOf(objectOf(resource.meta).versionId) ?? '')?.[0]) || undefined,
    state: isPlanned ? undefined : (STATES.get(resource.status) ?? 'admitted'),
    start,
    end: momentOf(period.end, context),
    disposition: wordsOf(objectOf(resource.hospitalization ?? resource.admission).dischargeDisposition),
    partOf: partOf && keyOf(partOf),
    isPlanned,
    isIcu: words.some((word) => namesIcu(word, mapping)) || undefined,
    isAcute: words.includes('ACUTE'),
    locations: stops.flatMap(({ it, places: [first] }) => {
      const { start, end } = objectOf(it.period);
      const isOver = it.status === 'completed' || end !== undefined || undefined;
      return first ? withoutUndefined({ place: first.id, start: momentOf(start, context), isOver }) : [];
    }),
    places: stops.flatMap(({ places }) => places),
    notes: isUnreadable
      ? [{ note: { kind: 'profile', subject: 'admitted at', example: `${quote(written)} is not understood` } }]
      : [],
  };
}

/** An encounter with all that the input knows of its places. */
export interface LocatedEncounter extends Encounter {
  readonly admitted?: Moment;
  readonly careUnit?: string;
  readonly ward?: string;
}

export function locate(encounter: Encounter, known: ReadonlyMap<string, Place>): LocatedEncounter {
  const all = new Map<string, Place>();
  // Its own Bundle has the last word, since another hospital's Location may have the same id.
  const own = new Set(encounter.places.filter((it) => 'partOf' in it).map(({ id }) => id));
  for (const place of encounter.places) notePlace(all, place);
  for (const { id } of encounter.places)
    for (const place of own.has(id) ? [] : placesAround(id, known)) if (!own.has(place.id)) notePlace(all, place);
  const { admitted, careUnit, ward } = followEncounter(encounter, all);
  return { ...encounter, places: [...all.values()], admitted, careUnit, ward };
}

/** One patient's ICU stays: the encounters that are marked as such or that passed through an ICU. */
export function icuEncounters(encounters: readonly LocatedEncounter[]): LocatedEncounter[] {
  const hasMarked = encounters.some(({ isIcu }) => isIcu);
  // Where a sender marks ICU stays, a whole hospital stay is none, whatever wards it lists.
  let stays = encounters.filter(
    (it) => it.isIcu ?? (it.careUnit !== undefined && (!hasMarked || it.partOf !== undefined)),
  );
  // MIMIC-IV on FHIR gives an ICU stay the class ACUTE, within its hospital stay. So may any ward.
  if (stays.length === 0)
    stays = encounters.filter((it) => it.isAcute && it.partOf !== undefined && it.ward === undefined);
  const parents = new Set(stays.filter(({ keys, partOf = '' }) => !keys.includes(partOf)).map(({ partOf }) => partOf));
  return stays.filter(({ keys }) => !keys.some((key) => parents.has(key)));
}
