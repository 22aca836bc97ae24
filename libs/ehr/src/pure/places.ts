import { z } from 'zod';
import { withoutUndefined } from '#engine';
import { momentSchema } from './moment';
import type { Whereabouts } from './movements';

/** A FHIR Location, or as much of one as a reference to it shows. */
export const placeSchema = z.object({
  id: z.string(),
  name: z.string().optional(),
  /** Set where the place itself is an ICU. */
  careUnit: z.string().optional(),
  level: z.enum(['bed', 'room', 'ward', 'site']).optional(),
  partOf: z.string().optional(),
});
export type Place = z.infer<typeof placeSchema>;

/** One version of a FHIR Encounter. Each replaces the one before it whole. */
export const encounterVersionSchema = z.object({
  issued: z.number().optional(),
  version: z.number().optional(),
  state: z.enum(['admitted', 'discharged', 'cancelled']).optional(),
  start: momentSchema.optional(),
  end: momentSchema.optional(),
  /** The encounter itself says that it is an ICU stay, whatever its locations say. */
  isIcu: z.literal(true).optional(),
  locations: z.array(
    z.object({ place: z.string(), start: momentSchema.optional(), isOver: z.literal(true).optional() }),
  ),
});
export type EncounterVersion = z.infer<typeof encounterVersionSchema>;

/** Where neither a time nor a number tells, the one that came later is the newer. */
export function newerVersion<Version extends Pick<EncounterVersion, 'issued' | 'version'>>(
  earlier: Version,
  later: Version,
): Version {
  const lead = (key: 'issued' | 'version'): number => (earlier[key] ?? NaN) - (later[key] ?? NaN);
  return (lead('issued') || lead('version')) > 0 ? earlier : later;
}

/** Adds what is said of a place to what is known of it. */
export function notePlace(places: Map<string, Place>, place: Place): void {
  const known = places.get(place.id);
  // With no name, the unit is only a guess from the id.
  const careUnit = place.name === undefined ? (known?.careUnit ?? place.careUnit) : place.careUnit;
  places.set(place.id, { ...known, ...withoutUndefined({ ...place, careUnit }) });
}

const DEEPEST = 12;

/** A place and those that it is part of, from the inside out. */
export function placesAround(id: string | undefined, places: ReadonlyMap<string, Place>): Place[] {
  const chain: Place[] = [];
  for (let place = places.get(id ?? ''); place && !chain.includes(place) && chain.length < DEEPEST;) {
    chain.push(place);
    place = places.get(place.partOf ?? '');
  }
  return chain;
}

/** Hour 0 is the start of an ICU encounter, or else the first arrival in a place that is an ICU or part of one. */
export function followEncounter(
  { start, state, isIcu, locations }: EncounterVersion,
  places: ReadonlyMap<string, Place>,
): Whereabouts {
  const stops = locations
    .map((it) => ({ ...it, start: it.start ?? start, chain: placesAround(it.place, places) }))
    .sort((a, b) => (a.start?.ms ?? 0) - (b.start?.ms ?? 0));
  const unitIn = (chain: readonly Place[]): Place | undefined => chain.find(({ careUnit }) => careUnit);
  const arrival = stops.find(({ chain }) => unitIn(chain));
  const open = stops.filter(({ isOver }) => !isOver);
  const last = open.at(-1) ?? stops.at(-1);
  // A ward, a room and a bed may be listed side by side.
  const now = stops.filter((it) => it.start?.ms === last?.start?.ms && it.isOver === last?.isOver).reverse();
  const around = now.flatMap(({ chain }) => chain);
  const larger = around.filter(({ level }) => level !== 'bed' && level !== 'room');
  const ward = larger.find(({ level }) => level === 'ward') ?? unitIn(larger) ?? larger.find(({ level }) => !level);
  return {
    admitted: isIcu ? (start ?? arrival?.start) : (arrival?.start ?? start),
    careUnit: unitIn(arrival?.chain ?? [])?.careUnit,
    ward: ward?.name,
    bed: around.find(({ level }) => level === 'bed')?.name,
    state,
  };
}
