import type { EntityManager } from 'typeorm';
import { ConflictError } from '#engine';
import { storable } from './identifiers';
import { groupPatients, patientsCalled, type Patient, type SubjectRecord } from './patients';

/**
 * A case, a patient, or with both that patient's part of the case id. `deliberationId` stands for its own case and
 * patient. A patient id is a bare value, or `AUTHORITY|VALUE`.
 */
export interface Target {
  readonly caseId?: string;
  readonly patientId?: string;
  readonly deliberationId?: string;
}

/** The streams that a target reaches, and whose they are. */
export interface Records {
  readonly deliberationIds: string[];
  readonly caseIds: string[];
  readonly records: readonly SubjectRecord[];
  /** None where no stream names a patient. */
  readonly patient?: Patient;
  /** Those of `caseIds` under which other streams stay out of reach. */
  readonly sharedCaseIds: string[];
}

/** Throws `ConflictError` where the target fits more than one patient. */
export async function findRecords(manager: EntityManager, target: Target): Promise<Records> {
  const [found, ...others] = await findEachPatient(manager, target);
  if (!found) return { deliberationIds: [], caseIds: [], records: [], sharedCaseIds: [] };
  if (others.length === 0) return found;
  const names = [found, ...others].map(({ patient, caseIds }) => `'${patient?.reference}' (${someCases(caseIds)})`);
  const id = target.patientId === undefined ? `case id '${target.caseId}'` : `patient id '${target.patientId}'`;
  throw new ConflictError(
    `the ${id} fits ${names.length} patients: ${names.join(' and ')}. Give one of these as the patient id.`,
  );
}

/** What the target reaches, for each patient whom it fits. */
export async function findEachPatient(manager: EntityManager, target: Target): Promise<Records[]> {
  const known = new Neighbourhood(manager);
  const [own] = target.deliberationId ? await known.load('stream_id = $1', target.deliberationId) : [];
  const caseId = own?.caseId ?? (target.caseId && storable(target.caseId));
  const reference = target.patientId && storable(target.patientId);
  if (caseId !== undefined) await known.loadCases([caseId]);
  if (reference !== undefined) await known.loadValues([reference, ...suffixesAfterBars(reference)]);

  const patients = await known.follow((all) => {
    if (reference !== undefined) return patientsCalled(all, reference);
    const origins = own ? [known.originOf(own)] : known.records.filter((record) => record.caseId === caseId);
    const firstHand = new Set(origins.filter((record) => known.originOf(record) === record));
    return all.filter(({ records }) => records.some((record) => firstHand.has(record)));
  });
  const isNameless = reference === undefined && patients.length === 0;
  const found: Records[] = [];
  for (const patient of isNameless ? [undefined] : patients) found.push(await reach(known, patient, caseId));
  return found.filter(({ records }) => records.length > 0);
}

/** A patient's streams, those of the same case ids or encounters that name nobody, and whatever was opened from any of them. */
async function reach(known: Neighbourhood, patient: Patient | undefined, caseId: string | undefined): Promise<Records> {
  const named = (patient?.records ?? []).filter((record) => caseId === undefined || record.caseId === caseId);
  const ownCases = new Set(patient || caseId === undefined ? named.map((record) => record.caseId) : [caseId]);
  await known.loadCases([...ownCases]);
  const nameless = known.records.filter(
    (record) => ownCases.has(record.caseId) && record.identifiers.length === 0 && known.originOf(record) === record,
  );
  const own = [...named, ...nameless];
  const reached = new Set([...own, ...(await filedByEncounter(known, own))].map(({ id }) => id));
  for (let newest = [...reached]; newest.length > 0;) {
    const opened = await known.load('source_id = ANY($1::uuid[])', newest);
    newest = opened.map(({ id }) => id).filter((id) => !reached.has(id));
    newest.forEach((id) => reached.add(id));
  }
  const records = known.records.filter(({ id }) => reached.has(id));
  const caseIds = [...new Set(records.map((record) => record.caseId))];
  const spared = new Set(known.records.filter(({ id }) => !reached.has(id)).map((record) => record.caseId));
  const sharedCaseIds = caseIds.filter((id) => spared.has(id));
  return { deliberationIds: records.map(({ id }) => id), caseIds, records, patient, sharedCaseIds };
}

/** What is known only by the id of one of these records' encounters, such as an outcome that came before its case. */
async function filedByEncounter(known: Neighbourhood, own: readonly SubjectRecord[]): Promise<SubjectRecord[]> {
  const encounters = [...new Set(own.flatMap(({ encounterId }) => encounterId ?? []))];
  await known.loadCases(encounters);
  return encounters.flatMap((id) => {
    const filed = known.records.filter(({ caseId }) => caseId === id);
    return filed.every(({ encounterId, identifiers }) => encounterId === id && identifiers.length === 0) ? filed : [];
  });
}

/** The subjects around a target, read as far as they are needed. */
class Neighbourhood {
  private readonly byId = new Map<string, SubjectRecord & { position: string }>();
  private readonly asked = { cases: new Set<string>(), values: new Set<string>() };

  constructor(private readonly manager: EntityManager) {}

  /** Oldest first. */
  get records(): SubjectRecord[] {
    return [...this.byId.values()].sort((a, b) => Number(a.position) - Number(b.position));
  }

  /** The stream that a fork or a stay's deliberation goes back to. It may have learnt better whose they are. */
  originOf(record: SubjectRecord): SubjectRecord {
    let origin = record;
    for (let source = this.sourceOf(origin); source; source = this.sourceOf(origin)) origin = source;
    return origin;
  }

  /** Reads on until no identifier of the chosen patients leads to a further stream. */
  async follow(choose: (patients: readonly Patient[]) => Patient[]): Promise<Patient[]> {
    for (;;) {
      const chosen = choose(groupPatients(this.records));
      const count = this.byId.size;
      await this.loadValues(chosen.flatMap(({ identifiers }) => identifiers.map(({ value }) => value)));
      if (this.byId.size === count) return chosen;
    }
  }

  // One at a time: these columns have no statistics, and for a list of values the planner would read the whole table.
  async loadCases(caseIds: readonly string[]): Promise<void> {
    for (const caseId of unasked(this.asked.cases, caseIds)) await this.load('case_id = $1', caseId);
  }

  async loadValues(values: readonly string[]): Promise<void> {
    for (const value of unasked(this.asked.values, values))
      await this.load('identifiers @> $1::text::jsonb', JSON.stringify([{ value }]));
  }

  async load(condition: string, parameter: unknown): Promise<SubjectRecord[]> {
    const rows = await this.manager.query<(SubjectRecord & { position: string })[]>(
      `SELECT stream_id AS id, case_id AS "caseId", patient_id AS "patientId", encounter_id AS "encounterId", identifiers,
              source_id AS "sourceId", (SELECT position FROM streams WHERE id = stream_id)
       FROM subjects WHERE stream_id = ANY(ARRAY(SELECT stream_id FROM subjects WHERE ${condition}))`,
      [parameter],
    );
    for (const row of rows) if (!this.byId.has(row.id)) this.byId.set(row.id, row);
    return rows.map(({ id }) => this.byId.get(id) as SubjectRecord);
  }

  private sourceOf({ sourceId }: SubjectRecord): SubjectRecord | undefined {
    return sourceId === null ? undefined : this.byId.get(sourceId);
  }
}

function unasked(asked: Set<string>, texts: readonly string[]): string[] {
  return texts.filter((text) => !asked.has(text) && asked.add(text));
}

/** The values that a reference could have as a token, since an authority may hold a bar too. */
function suffixesAfterBars(reference: string): string[] {
  return [...reference.matchAll(/\|/g)].map(({ index }) => reference.slice(index + 1));
}

function someCases(caseIds: readonly string[]): string {
  const more = caseIds.length > 3 ? ` and ${caseIds.length - 3} more` : '';
  return `${caseIds.length === 1 ? 'case' : 'cases'} ${caseIds.slice(0, 3).join(', ')}${more}`;
}
