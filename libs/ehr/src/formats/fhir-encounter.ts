import type { JsonObject } from '../io/json-values';
import type { Mapping } from '../meaning/mapping';
import { isIcu } from '../meaning/profile';
import type { Draft } from '../pure/draft';
import { listOf, objectOf, type Resolver, stringOf, wordsOf } from './fhir-values';

export interface Encounter {
  readonly id: string;
  readonly place: string;
  readonly start?: string;
  readonly end?: string;
  readonly partOf?: string;
  readonly state?: Draft['state'];
  readonly issued?: number;
  /** The encounter itself says that it is an ICU stay, whatever its locations say. */
  readonly isIcu?: boolean;
  readonly locations: readonly { readonly id?: string; readonly name?: string; readonly start?: string }[];
}

/** The encounter that makes a case, with the start and the name of its unit. */
export interface ChosenEncounter extends Encounter {
  readonly careUnit?: string;
}

/** SNOMED CT: intensive care unit, and admission to it. */
const ICU_CODES = new Set(['309904001', '305351004']);

export function readEncounter(
  resource: JsonObject,
  id: string,
  place: string,
  resolve: Resolver,
  mapping: Mapping,
): Encounter {
  const { period, status } = resource;
  const partOf = resolve(resource.partOf);
  const words = [
    ...[resource.class, resource.type, resource.serviceType].flatMap(wordsOf),
    ...listOf(resource.identifier).map(({ system }) => stringOf(system)?.split('/').at(-1) ?? ''),
  ];
  return {
    id,
    place,
    partOf,
    start: stringOf(objectOf(period).start),
    end: stringOf(objectOf(period).end),
    state:
      status === 'finished'
        ? 'discharged'
        : status === 'cancelled' || status === 'entered-in-error'
          ? 'cancelled'
          : 'admitted',
    // MIMIC-IV on FHIR gives an ICU stay the class ACUTE, within its hospital stay.
    isIcu: words.some(
      (word) => ICU_CODES.has(word) || isIcu(word, mapping) || (word === 'ACUTE' && partOf !== undefined),
    ),
    locations: listOf(resource.location).map((it) => ({
      id: resolve(it.location),
      name: stringOf(objectOf(it.location).display),
      start: stringOf(objectOf(it.period).start),
    })),
  };
}

/** One patient's ICU stays: the encounters marked as such, or else those that passed through an ICU. */
export function icuEncounters(
  encounters: readonly Encounter[],
  locationNames: ReadonlyMap<string, readonly string[]>,
  mapping: Mapping,
): ChosenEncounter[] {
  const located = encounters.map((encounter) => {
    const units = encounter.locations.flatMap(({ id = '', name, start }) => {
      const unit = [...(locationNames.get(id) ?? []), name ?? id].find((it) => isIcu(it, mapping));
      return unit === undefined ? [] : [{ unit, start }];
    });
    const [first] = units.sort((a, b) => Date.parse(a.start ?? '') - Date.parse(b.start ?? '') || 0);
    const start = encounter.isIcu ? (encounter.start ?? first?.start) : (first?.start ?? encounter.start);
    return { ...encounter, start, careUnit: first?.unit };
  });
  const marked = located.filter((encounter) => encounter.isIcu);
  const stays = marked.length > 0 ? marked : located.filter(({ careUnit }) => careUnit !== undefined);
  const parents = new Set(stays.filter(({ id, partOf }) => partOf !== id).map(({ partOf }) => partOf));
  return stays.filter(({ id }) => !parents.has(id));
}
