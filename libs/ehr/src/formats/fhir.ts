import { InputError } from '#engine';
import { Grouper } from '../io/grouper';
import type { JsonObject } from '../io/json-values';
import { setProfile } from '../meaning/profile';
import { parseTime } from '../meaning/times';
import { WINDOW_HOURS } from '../pure/case';
import { type Draft, type Entry, HOUR_MS } from '../pure/draft';
import { clip, plural } from '../pure/notes';
import { type ChosenEncounter, type Encounter, icuEncounters, readEncounter } from './fhir-encounter';
import { issuedAt, readObservation } from './fhir-observation';
import { idInUrl, listOf, objectOf, type Resolver, resolver, stringOf, wordsOf } from './fhir-values';
import { attempt, type Collector, type Drafted, placeOf, type ReadContext, refuseOverflow, rejection } from './reader';

interface Observed {
  readonly encounter?: string;
  readonly entries: Entry[];
  readonly place?: string;
}

const TYPES = ['Observation', 'Bundle', 'Encounter', 'Patient', 'Location'];
const NO_BUNDLE = resolver(new Map());

/**
 * Reads FHIR R4 resources from Bundles and bulk exports, in any order. Patients, encounters and locations are few
 * and stay in memory. Observations are grouped by patient, and go to encounters once all files are read.
 */
export class FhirRecords implements Collector {
  /** A file ended early, so any case may lack values. */
  isDamaged = false;
  private readonly patients = new Map<string, { birthDate?: string; gender?: string }>();
  private readonly encounters = new Map<string, Map<string, Encounter>>();
  private readonly patientOfEncounter = new Map<string, string>();
  private readonly locations = new Map<string, readonly string[]>();
  private readonly byPatient = new Grouper<Observed>();
  private readonly withoutPatient = new Grouper<Observed>();
  private readonly skipped = new Map<string, number>();
  private outside = 0;

  constructor(private readonly context: ReadContext) {}

  /** Yields only rejections. */
  *read(
    resource: JsonObject,
    name: string,
    line: number,
    resolve: Resolver = NO_BUNDLE,
    fullUrl?: string,
  ): Generator<Drafted> {
    const place = placeOf(name, line);
    const id = stringOf(resource.id) ?? (fullUrl && idInUrl(fullUrl));
    const stated = stringOf(resource.resourceType) ?? 'untyped';
    const type = TYPES.find((it) => it === stated || it.toLowerCase() === stated.toLowerCase()) ?? stated;
    try {
      if (type === 'Bundle') {
        const entries = listOf(resource.entry).map((it) => ({
          url: stringOf(it.fullUrl),
          inner: objectOf(it.resource),
        }));
        const ids = entries.flatMap(({ url, inner }) =>
          url ? [[url, stringOf(inner.id) ?? idInUrl(url)] as const] : [],
        );
        const within = resolver(new Map(ids));
        for (const { url, inner } of entries) yield* this.read(inner, name, line, within, url);
      } else if (type === 'Observation') this.addObservation(resource, place, line, resolve);
      else if (type === 'Encounter') this.addEncounter(resource, id, place, resolve);
      else if (type === 'Patient' && id)
        this.patients.set(id, { birthDate: stringOf(resource.birthDate), gender: stringOf(resource.gender) });
      else if (type === 'Location' && id)
        this.locations.set(id, [stringOf(resource.name) ?? '', ...wordsOf(resource.type)]);
      else if (this.skipped.size < 200) this.skipped.set(clip(type), (this.skipped.get(clip(type)) ?? 0) + 1);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      yield rejection(place, error);
    }
  }

  private addEncounter(resource: JsonObject, givenId: string | undefined, place: string, resolve: Resolver): void {
    const id = givenId ?? stringOf(listOf(resource.identifier)[0]?.value);
    if (!id) throw new InputError('The Encounter has no id');
    const patient = resolve(resource.subject) ?? `\0${id}`;
    const encounter = {
      ...readEncounter(resource, id, place, resolve, this.context.mapping),
      issued: issuedAt(resource, this.context),
    };
    this.encounters.set(patient, (this.encounters.get(patient) ?? new Map<string, Encounter>()).set(id, encounter));
    this.patientOfEncounter.set(id, patient);
    this.byPatient.add(patient, { entries: [] });
  }

  private addObservation(resource: JsonObject, place: string, line: number, resolve: Resolver): void {
    const patient = resolve(resource.subject);
    const encounter = resolve(resource.encounter ?? resource.context);
    const [grouper, key] = patient ? [this.byPatient, patient] : [this.withoutPatient, encounter];
    if (!key) throw new InputError('The Observation has neither a subject nor an encounter');
    const entries = readObservation(resource, `line ${line}`, this.context);
    grouper.add(key, { encounter, entries, place: grouper.has(key) ? undefined : place }, 300 * entries.length);
  }

  *drain(): Generator<Drafted> {
    for (const { key, items } of this.withoutPatient.drain()) {
      for (const item of items) this.byPatient.add(this.patientOfEncounter.get(key) ?? `\0${key}`, item, 300);
    }
    for (const { key, items, overflowed } of this.byPatient.drain()) yield* this.casesOf(key, items, overflowed);

    const { notice, isFragment } = this.context;
    const skipped = [...this.skipped].map(([type, count]) => `${type} (${count})`);
    if (skipped.length > 0) notice(`FHIR: skipped resources of the types ${skipped.join(', ')}`);
    if (this.outside > 0) notice(`FHIR: left out ${plural(this.outside, 'value')} outside every stay that was read`);
    if (isFragment && this.patients.size > 0) notice('A Patient names no stay: send it in a Bundle with its Encounter');
  }

  close(): void {
    this.byPatient.close();
    this.withoutPatient.close();
  }

  private *casesOf(patient: string, items: readonly Observed[], overflowed: boolean): Generator<Drafted> {
    const { mapping, isFragment } = this.context;
    const place = items[0]?.place ?? 'FHIR';
    const known = this.encounters.get(patient) ?? new Map<string, Encounter>();
    const valid = [...known.values()].filter(({ state }) => isFragment || state !== 'cancelled');
    const icu = icuEncounters(valid, this.locations, mapping);
    const named = new Set(items.flatMap(({ encounter }) => (encounter && !known.has(encounter) ? [encounter] : [])));
    const stays: ChosenEncounter[] =
      icu.length > 0 ? icu : [...valid, ...[...named].map((id) => ({ id, place, locations: [] }))];
    const hasNoEncounter = stays.length === 0 && known.size === 0;
    if (hasNoEncounter && isFragment)
      return yield rejection(place, new InputError('The Observation names no encounter'));
    if (hasNoEncounter) stays.push({ id: patient, place, locations: [] });

    const entriesOf = this.assign(items, stays, icu.length > 0);
    for (const stay of stays) {
      yield attempt('fhir', stay.place, stay.id, () => {
        refuseOverflow(overflowed);
        const { id, state, issued, start = '', careUnit = '' } = stay;
        const draft: Draft = { caseId: id, state, issued, entries: entriesOf.get(id) ?? [] };
        if (!hasNoEncounter) draft.encounterId = id;
        const { birthDate = '', gender = '' } = this.patients.get(patient) ?? {};
        const facts = {
          patient_id: patient.startsWith('\0') ? '' : patient,
          birth_date: birthDate,
          sex: gender,
          admitted_at: start,
          care_unit: careUnit,
        };
        for (const [field, text] of Object.entries(facts))
          setProfile(draft, field as keyof typeof facts, text, 'FHIR', this.context);
        if (this.isDamaged) draft.entries.push({ note: { kind: 'damaged' } });
        if (icu.length === 0 && known.has(id) && !isFragment) {
          draft.entries.push({
            note: { kind: 'assumed', subject: 'No encounter is marked as ICU: hours count from the start of this one' },
          });
        }
        return draft;
      });
    }
  }

  /** By reference where that names a stay, and otherwise by time: laboratories refer to the hospital stay, or to none. */
  private assign(items: readonly Observed[], stays: readonly ChosenEncounter[], areIcu: boolean): Map<string, Entry[]> {
    const entriesOf = new Map(stays.map(({ id }) => [id, [] as Entry[]]));
    const instant = (text = ''): number =>
      parseTime(text, 'period', { ...this.context.conventions, dateOrder: 'dmy' })?.moment.ms ?? NaN;
    const spans = stays.map(({ id, start, end }) => ({
      id,
      from: instant(start),
      to: (!areIcu && instant(end)) || instant(start) + WINDOW_HOURS * HOUR_MS,
    }));
    const [only] = stays.length === 1 ? stays : [];
    for (const { encounter, entries } of items) {
      const referred = entriesOf.get(encounter ?? '');
      for (const entry of entries) {
        const at = entry.time?.ms ?? NaN;
        const lists = referred
          ? [referred]
          : spans.filter(({ from, to }) => at >= from && at <= to).map(({ id }) => entriesOf.get(id));
        if (lists.length === 0 && only && (encounter === undefined || encounter === only.partOf))
          lists.push(entriesOf.get(only.id));
        if (lists.length === 0) this.outside += 1;
        for (const list of lists) list?.push(entry);
      }
    }
    return entriesOf;
  }
}
