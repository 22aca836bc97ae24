import { distinct, keyOf, tokenOf, type Identifier } from './identifiers';

/** What the log knows of whom one stream is about. */
export interface SubjectRecord {
  readonly id: string;
  readonly caseId: string;
  readonly patientId: string | null;
  readonly encounterId?: string | null;
  readonly identifiers: readonly Identifier[];
  /** The stream on whose behalf it was opened, or that it is a fork of. */
  readonly sourceId: string | null;
}

export interface Patient {
  /** Names this patient and no other, wherever a patient id is asked for. */
  readonly reference: string;
  readonly identifiers: readonly Identifier[];
  /** The streams that name the patient, oldest first. */
  readonly records: readonly SubjectRecord[];
}

/** Joins the records that are one patient's: a record with two identifiers, as after a merge, joins both their sets. */
export function groupPatients(records: readonly SubjectRecord[]): Patient[] {
  const named = records.filter(({ identifiers }) => identifiers.length > 0);
  const leaders = new Map<SubjectRecord, SubjectRecord>();
  const leaderOf = (record: SubjectRecord): SubjectRecord => {
    let leader = record;
    for (let next = leaders.get(leader); next; next = leaders.get(leader)) leader = next;
    if (leader !== record) leaders.set(record, leader);
    return leader;
  };
  const join = ([first, ...others]: readonly SubjectRecord[]): void => {
    for (const other of others)
      if (first && leaderOf(other) !== leaderOf(first)) leaders.set(leaderOf(other), leaderOf(first));
  };

  const issued = (identifiers: readonly Identifier[]): Identifier[] => identifiers.filter(({ authority }) => authority);
  indexBy(named, ({ identifiers }) => issued(identifiers).map(keyOf)).forEach(join);

  // An id with no authority goes with the one patient who has that number, and with nobody where two have it.
  const claimants = indexBy(named, (record) => issued(recordNumbers(record)).map(({ value }) => value));
  const bare = indexBy(named, (record) =>
    recordNumbers(record).flatMap(({ value, authority }) => (authority ? [] : value)),
  );
  const only = (candidates: readonly SubjectRecord[]): SubjectRecord | undefined =>
    new Set(candidates.map(leaderOf)).size === 1 ? candidates[0] : undefined;
  for (const [value, holders] of bare) {
    const candidates = claimants.get(value) ?? [];
    const sole = only(candidates);
    const unclaimed = holders.filter((holder) => {
      const claimant = sole ?? only(candidates.filter(({ caseId }) => caseId === holder.caseId));
      if (claimant) join([claimant, holder]);
      return !claimant;
    });
    join(unclaimed);
  }
  return [...indexBy(named, (record) => [leaderOf(record)]).values()].map(patientOf);
}

/** Those who have an identifier of this value, or else the one whom it names as `AUTHORITY|VALUE`. */
export function patientsCalled(patients: readonly Patient[], reference: string): Patient[] {
  const having = (fits: (identifier: Identifier) => boolean): Patient[] =>
    patients.filter(({ identifiers }) => identifiers.some(fits));
  const byValue = having(({ value }) => value === reference);
  if (byValue.length > 0) return byValue;
  const byToken = having((identifier) => tokenOf(identifier) === reference);
  // Several can have had a number without its authority. It then means the one who is known by nothing else.
  const byReference = byToken.filter((patient) => patient.reference === reference);
  return byReference.length > 0 ? byReference : byToken;
}

/** The identifiers from the authority behind `patientId`. An insurer's number may equal another's record number. */
function recordNumbers({ patientId, identifiers }: SubjectRecord): readonly Identifier[] {
  const leading = identifiers.filter(({ value }) => value === patientId).map(({ authority }) => authority);
  return leading.length > 0 ? identifiers.filter(({ authority }) => leading.includes(authority)) : identifiers;
}

function patientOf(records: readonly SubjectRecord[]): Patient {
  const identifiers = distinct(records.flatMap((record) => record.identifiers));
  const latestId = records.findLast(({ patientId }) => patientId !== null)?.patientId;
  const leading = identifiers.findLast(({ value }) => value === latestId) ?? (identifiers.at(-1) as Identifier);
  return { reference: tokenOf(leading), identifiers, records };
}

function indexBy<Item, Key>(items: readonly Item[], keysOf: (item: Item) => readonly Key[]): Map<Key, Item[]> {
  const index = new Map<Key, Item[]>();
  for (const item of items) for (const key of keysOf(item)) if (!index.get(key)?.push(item)) index.set(key, [item]);
  return index;
}
