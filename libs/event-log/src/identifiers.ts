import { compareText, sha256 } from '#engine';

/** The same value from another authority is another patient's. */
export interface Identifier {
  readonly value: string;
  /** Empty where the sender named none. */
  readonly authority: string;
}

/** Whom a stream is about, as its workflow tells it. */
export interface PatientNames {
  readonly patientId?: string;
  readonly encounterId?: string;
  readonly patientIdentifiers?: readonly { readonly value: string; readonly authority?: string }[];
}

/** The same, as the log keeps it. */
export interface StoredNames {
  readonly patientId?: string;
  readonly encounterId?: string;
  /** They include `patientId`. */
  readonly identifiers: readonly Identifier[];
}

/** PostgreSQL takes neither a NUL nor half a surrogate pair. */
export function storable(text: string): string {
  return text.replace(/\0|\p{Cs}/gu, '\ufffd');
}

export function storableJson(value: object): string {
  return JSON.stringify(value, (_name, member: unknown) => (typeof member === 'string' ? storable(member) : member));
}

export function storedNames({ patientId, encounterId, patientIdentifiers = [] }: PatientNames): StoredNames {
  const isListed = patientId === undefined || patientIdentifiers.some(({ value }) => value === patientId);
  const all = isListed ? patientIdentifiers : [...patientIdentifiers, { value: patientId }];
  return {
    patientId: patientId && storable(patientId),
    encounterId: encounterId && storable(encounterId),
    identifiers: distinct(
      all.map(({ value, authority = '' }) => ({ value: storable(value), authority: storable(authority) })),
    ),
  };
}

export function distinct(identifiers: readonly Identifier[]): Identifier[] {
  const byKey = new Map(identifiers.map((identifier) => [keyOf(identifier), identifier]));
  return [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, { value, authority }]) => ({ value, authority }));
}

export function keyOf({ value, authority }: Identifier): string {
  return `${authority}\0${value}`;
}

/** As FHIR search writes a token: `NORTH|77`, and `|77` for one that has no authority. */
export function tokenOf({ value, authority }: Identifier): string {
  return `${authority}|${value}`;
}

/** Whether two sets have a value in common that no authority tells apart. */
export function mayBeOnePatient(ours: readonly Identifier[], theirs: readonly Identifier[]): boolean {
  return ours.some((a) =>
    theirs.some((b) => a.value === b.value && (a.authority === b.authority || !a.authority || !b.authority)),
  );
}

/** How the log remembers that a case was erased, without keeping its id. */
export function caseDigest(caseId: string): string {
  return sha256(`consilium-erasure/1 ${caseId}`);
}

/** Likewise for the other ids under which a later list of outcomes may name what was erased. */
export function aliasDigest(kind: 'encounter' | 'patient', id: string): string {
  return sha256(`consilium-erasure/3 ${kind} ${id}`);
}

/** Likewise for a patient, or for that patient's part of a case id that two patients have. */
export function patientDigest({ value, authority }: Identifier, caseId?: string): string {
  return sha256(`consilium-erasure/2 ${JSON.stringify([authority, value, caseId])}`);
}
