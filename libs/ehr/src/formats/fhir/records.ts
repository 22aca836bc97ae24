import { InputError } from '#engine';
import type { JsonObject } from '../../io/json-values';
import type { Entry } from '../../pure/draft';
import type { Ending } from '../../pure/endings';
import { CaseIds } from '../../pure/gather-stays';
import { clip, plural } from '../../pure/notes';
import { newerVersion, notePlace, type Place } from '../../pure/places';
import { append } from '../../pure/group-by';
import { attempt, type Collector, type Drafted, placeOf, type ReadContext, refuseOverflow, rejection } from '../reader';
import { Regrouper } from '../regrouper';
import { type Encounter, icuEncounters, locate, readEncounter, readLocation } from './encounter';
import { endingsOf, readDeath } from './ending';
import { type Fact, Facts } from './facts';
import { Pages } from './pages';
import { Patients } from './patients';
import { identifiersIn, keyOf, keysOf, Scope } from './references';
import { assignEntries, patientDraft, unseenEncounter, withEncounter } from './stays';
import { listOf, objectOf, stringOf } from './values';

/** An encounter and the number of its patient's mention. */
type Visit = Encounter & { readonly patient?: number };

/** Who and what some resources refer to. */
interface Heading {
  readonly patient?: number;
  readonly encounter?: string;
  readonly base?: string;
  readonly place: string;
}

interface Item {
  readonly encounter?: string;
  readonly fact?: Fact;
}

const TYPES = new Map(
  ['Bundle', 'Encounter', 'Patient', 'Location', ...Facts.TYPES].map((it) => [it.toLowerCase(), it]),
);
const assumed = (subject: string): Entry => ({ note: { kind: 'assumed', subject } });
/** What has no patient is gathered by its encounter, which may tell whose it is. */
const ownerKey = ({ patient, encounter, base }: Heading): string =>
  patient === undefined ? `${encounter}\0${base}` : String(patient);

/**
 * Reads FHIR R4 and R5 resources from Bundles and bulk exports, in any order. Patients, encounters and locations are
 * few and stay in memory. The rest is grouped by patient, and goes to encounters once all files are read.
 */
export class FhirRecords implements Collector {
  /** A file ended early, so any case may lack values. */
  isDamaged = false;
  private readonly patients = new Patients();
  private readonly pages = new Pages();
  private readonly facts: Facts;
  private readonly visits = new Map<string, Visit[]>();
  private readonly places = new Map<string, Place>();
  private readonly headings = new Map<string, Heading>();
  private readonly items = new Regrouper<Item>(({ fact }) => fact?.entries.length || 1);
  private readonly skipped = new Map<string, number>();
  /** By the number of a Patient's mention. */
  private readonly deaths = new Map<number, Ending>();
  private hasPatient = false;
  private outside = 0;

  constructor(private readonly context: ReadContext) {
    this.facts = new Facts(context);
  }

  /** Yields only rejections. */
  read(resource: JsonObject, name: string, line: number): Generator<Drafted> {
    return this.readIn(new Scope(resource), placeOf(name, line), `line ${line}`);
  }

  private *readIn(scope: Scope, place: string, line: string): Generator<Drafted> {
    const type = TYPES.get(scope.type.toLowerCase()) ?? scope.type;
    try {
      if (type === 'Bundle') {
        this.pages.add(scope.resource);
        for (const { request } of listOf(scope.resource.entry)) this.facts.addRequest(objectOf(request));
        for (const entry of Scope.entriesOf(scope.resource)) yield* this.readIn(entry, place, line);
      } else if (type === 'Encounter') this.addEncounter(scope, place);
      else if (type === 'Patient') this.addPatient(scope);
      else if (type === 'Location') {
        for (const key of keysOf(scope))
          for (const it of readLocation(scope, key, this.context.mapping)) notePlace(this.places, it);
      } else if (TYPES.has(type.toLowerCase())) {
        for (const [own, fact] of this.facts.read(type, scope, line)) this.addFact(own, fact, place);
      } else this.skip(type);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      yield rejection(place, error);
    }
  }

  private skip(type: string): void {
    if (this.skipped.size < 200) this.skipped.set(clip(type), (this.skipped.get(clip(type)) ?? 0) + 1);
  }

  private addPatient(scope: Scope): void {
    this.hasPatient = true;
    if (!(scope.id ?? identifiersIn(scope.resource)[0])) return;
    const [patient, death] = [this.patients.add(scope), readDeath(scope.resource, this.context)];
    if (death) this.deaths.set(patient, newerVersion(this.deaths.get(patient) ?? death, death));
  }

  private addEncounter(scope: Scope, place: string, containersPatient?: number): void {
    const id = scope.id ?? stringOf(listOf(scope.resource.identifier)[0]?.value);
    if (!id) throw new InputError('The Encounter has no id');
    const subject = scope.resolve(scope.resource.subject);
    const patient = subject ? this.patients.refer(subject) : containersPatient;
    const visit = { ...readEncounter(scope, id, place, this.context), patient };
    const known = this.visits.get(id)?.find((it) => it.patient === patient && it.base === visit.base);
    if (known)
      Object.assign(known, {
        ...newerVersion(known, visit),
        places: [...new Map([...known.places, ...visit.places].map((it) => [JSON.stringify(it), it])).values()],
      });
    else for (const key of new Set(visit.keys)) append(this.visits, key, visit);
    this.add({ patient, encounter: id, base: visit.base, place });
  }

  /** A contained resource takes its container's patient and encounter, where it names none. */
  private addFact(scope: Scope, fact: Fact, place: string): void {
    const resource = scope.container ? { ...scope.container.resource, ...scope.resource } : scope.resource;
    const subject = scope.resolve(resource.subject ?? resource.patient);
    if (/^(Group|Device|Location|Organization|Practitioner|Substance)$/.test(subject?.type ?? ''))
      return this.skip(`${scope.type} of a ${subject?.type}`);
    const patient = subject && this.patients.refer(subject);
    const target = scope.resolve(resource.encounter ?? resource.context);
    const visit = target?.type === 'EpisodeOfCare' ? undefined : target;
    if (fact.isIncidental && (fact.entries.length === 0 || (patient === undefined && !visit)))
      return this.skip(scope.type);
    if (patient === undefined && !visit)
      throw new InputError(`The ${scope.type} has neither a subject nor an encounter`);
    if (visit?.scope?.container) this.addEncounter(visit.scope, place, patient);
    this.add({ patient, encounter: visit && keyOf(visit), base: visit?.base, place }, fact);
  }

  private add(heading: Heading, fact?: Fact): void {
    const { patient, encounter, base } = heading;
    const key = `${patient}\0${encounter}\0${base}`;
    if (!this.headings.has(key)) this.headings.set(key, heading);
    this.items.add(ownerKey(heading), { encounter, fact });
  }

  private visitsAt({ encounter = '', base }: Heading): Visit[] {
    const named = this.visits.get(encounter) ?? [];
    return named.filter((it) => it.base === undefined || base === undefined || it.base === base);
  }

  /** The group of each heading: its patient's, or else that of whoever else is seen at its encounter. */
  private groupHeadings(): Map<string, string> {
    const { patients } = this;
    patients.settle();
    const seenAt = new Map<string | undefined, Heading[]>();
    for (const heading of this.headings.values()) {
      const [visit, ...others] = this.visitsAt(heading);
      if (heading.patient === undefined) continue;
      if (visit?.patient !== undefined && others.length === 0) patients.joinIfUnknown(heading.patient, visit.patient);
      for (const key of new Set([heading.encounter, ...(visit?.keys ?? [])])) if (key) append(seenAt, key, heading);
    }
    const groups = new Map<string, string>();
    for (const heading of this.headings.values()) {
      const { encounter, base } = heading;
      const visits = this.visitsAt(heading);
      const seen = seenAt
        .get(encounter)
        ?.filter((it) => it.base === undefined || base === undefined || it.base === base);
      const owners = [[heading], visits, seen ?? []]
        .map(
          (witnesses) =>
            new Set(witnesses.flatMap(({ patient }) => (patient === undefined ? [] : patients.groupOf(patient)))),
        )
        .find(({ size }) => size > 0);
      groups.set(
        ownerKey(heading),
        owners?.size === 1 ? String([...owners][0]) : `\0${visits.length === 1 ? visits[0]?.id : encounter}`,
      );
    }
    return groups;
  }

  *drain(): Generator<Drafted> {
    const groups = this.groupHeadings();
    const headingsOf = new Map<string | undefined, Heading[]>();
    for (const heading of this.headings.values()) append(headingsOf, groups.get(ownerKey(heading)), heading);
    const caseIds = new CaseIds();
    const deaths = new Map([...this.deaths].map(([patient, death]) => [String(this.patients.groupOf(patient)), death]));
    for (const { key, items, overflowed } of this.items.drain(groups))
      yield* this.casesOf(key, headingsOf.get(key) ?? [], items, overflowed, caseIds, deaths.get(key));

    const { notice, isFragment } = this.context;
    const withoutStay = new Map([...deaths].filter(([group]) => !headingsOf.has(group)));
    for (const group of isFragment
      ? new Set([...this.patients.merged(), ...[...withoutStay.keys()].map(Number)])
      : []) {
      const death = withoutStay.get(String(group));
      const patient = this.patients.describe(group);
      const draft = { ...patientDraft(patient.patientId, patient, this.context), scope: 'every-stay' as const };
      yield attempt('fhir', 'message', draft.caseId, () => ({ ...draft, endings: death && [death] }));
    }
    const skipped = [...this.skipped].map(([type, count]) => `${type} (${count})`);
    if (skipped.length > 0) notice(`FHIR: skipped resources of the types ${skipped.join(', ')}`);
    if (this.outside > 0) notice(`FHIR: left out ${plural(this.outside, 'value')} outside every stay that was read`);
    if (this.facts.unmatchedDeletions > 0)
      notice(
        `FHIR: found nothing for ${plural(this.facts.unmatchedDeletions, 'deletion')}. In a live feed, send the resource as entered-in-error`,
      );
    if (isFragment && this.hasPatient) notice('A Patient names no stay: send it in a Bundle with its Encounter');
  }

  close(): void {
    this.items.close();
  }

  /** The newest version of each encounter of one patient. */
  private encountersOf(group: string, headings: readonly Heading[]): Visit[] {
    const newest = new Map<string, Visit>();
    for (const visit of new Set(headings.flatMap((heading) => this.visitsAt(heading)))) {
      if (visit.patient !== undefined && String(this.patients.groupOf(visit.patient)) !== group) continue;
      newest.set(visit.id, newerVersion(newest.get(visit.id) ?? visit, visit));
    }
    return [...newest.values()];
  }

  private *casesOf(
    group: string,
    headings: readonly Heading[],
    items: readonly Item[],
    overflowed: boolean,
    caseIds: CaseIds,
    death: Ending | undefined,
  ): Generator<Drafted> {
    const { context } = this;
    const { isFragment } = context;
    const place = headings[0]?.place ?? 'FHIR';
    const known = this.encountersOf(group, headings);
    const valid = known.filter(({ state, isPlanned }) => isFragment || (state !== 'cancelled' && !isPlanned));
    if (valid.length < known.length) this.skip('cancelled or planned Encounter');
    const located = valid.map((visit) => locate(visit, this.places));
    const icu = icuEncounters(located);
    const keys = new Set(known.flatMap((visit) => visit.keys));
    const telling = items.filter(({ fact }) => !fact?.isIncidental);
    if (telling.length === 0) return this.skip('orders and other treatments');
    const named = new Set(telling.flatMap(({ encounter }) => (encounter && !keys.has(encounter) ? encounter : [])));
    const stays = icu.length > 0 ? icu : [...located, ...[...named].map((key) => unseenEncounter(key, place))];
    const describe = (mention?: number) =>
      group.startsWith('\0') ? undefined : this.patients.describe(Number(group), mention);
    const hasNoEncounter = stays.length === 0 && known.length === 0;
    if (hasNoEncounter && isFragment) return yield rejection(place, new InputError('The resource names no encounter'));
    if (hasNoEncounter) stays.push({ ...unseenEncounter('', place), id: describe()?.patientId ?? '' });

    const referred = items.flatMap(({ encounter, fact }) =>
      fact ? { encounter, entries: this.facts.entriesOf(fact) } : [],
    );
    const { entriesOf, outside } = assignEntries(referred, stays, icu.length > 0);
    this.outside += outside;
    for (const [index, stay] of stays.entries()) {
      yield attempt('fhir', stay.place, stay.id, () => {
        refuseOverflow(overflowed);
        const visit = known.find(({ id }) => id === stay.id);
        const draft = patientDraft(stay.id, describe(visit?.patient), context);
        if (!hasNoEncounter) draft.encounterId = stay.id;
        // A key with a bar is an identifier, which stands in where an encounter has no id.
        if (!hasNoEncounter && stay.keys.includes(stay.id) && !stay.keys.includes(`|${stay.id}`))
          draft.fhirReferences = [...(draft.fhirReferences ?? []), `Encounter/${stay.id}`];
        const server = visit?.base ?? headings.find(({ encounter = '' }) => stay.keys.includes(encounter))?.base;
        if (server) draft.visitAuthority = clip(server.replace(/^https?:\/\//, ''), 100);
        draft.entries = [...(entriesOf[index] ?? []), ...draft.entries];
        if (this.isDamaged) draft.entries.push({ note: { kind: 'damaged' } });
        if (this.pages.warning) draft.entries.push(assumed(this.pages.warning));
        if (isFragment && outside > 0)
          draft.entries.push(assumed('Left out values of a message that lie outside its ICU stay'));
        if (icu.length === 0 && visit && !isFragment)
          draft.entries.push(assumed('No encounter is marked as ICU: hours count from the start of this one'));
        const whole = visit ? withEncounter(draft, stay) : draft;
        return { ...(isFragment ? whole : caseIds.claim(whole)), endings: endingsOf(stay.id, known, death, context) };
      });
    }
  }
}
