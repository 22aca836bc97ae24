import { z } from 'zod';
import { withoutUndefined } from '#engine';
import { fhirReferencesSchema, identifierSet, type PatientIdentifier, patientIdentifierSchema } from './case';

/** The part of a draft that says whose it is, and which stay's. */
export const identitySchema = z.object({
  caseId: z.string().min(1),
  patientId: z.string().optional(),
  /** Every identifier of the patient, with those that a merge retired. */
  patientIdentifiers: z.array(patientIdentifierSchema).optional(),
  /** Those of `patientIdentifiers` that the sender has merged into `patientId`. */
  retiredIdentifiers: z.array(patientIdentifierSchema).optional(),
  /** The stay had been filed under this patient, who is somebody else. */
  movedFrom: z.array(patientIdentifierSchema).optional(),
  encounterId: z.string().optional(),
  fhirReferences: fhirReferencesSchema.optional(),
  /** Who issued `encounterId`. */
  visitAuthority: z.string().optional(),
  /** Ids that this stay had before the sender merged or renumbered it. */
  formerCaseIds: z.array(z.string()).optional(),
  /** The hospital stay that this ICU stay is part of. Laboratories refer to that one. */
  parentCaseId: z.string().optional(),
  accountId: z.string().optional(),
  /** The facility that wrote the message. */
  sender: z.string().optional(),
  /** `YYYY-MM-DD`. It gives the age, and goes no further. */
  birthDate: z.string().optional(),
  /**
   * The message names no visit, and `caseId` only stands in for one. It holds news of the patient for `every-stay`
   * of theirs and opens none, or values for the `current-stay`, which it opens if there is none.
   */
  scope: z.enum(['every-stay', 'current-stay']).optional(),
});
export type Identity = z.infer<typeof identitySchema>;

export const identityOf = (draft: Identity): Identity => withoutUndefined(identitySchema.parse(draft));

export function identifiersOf({ patientId, patientIdentifiers }: Identity): readonly PatientIdentifier[] {
  return patientIdentifiers ?? (patientId === undefined ? [] : [{ value: patientId }]);
}

/** The URI by which FHIR knows an identifier's authority: the one that a site gives for it, or its own name. */
export function fhirSystemOf(
  { authority = '' }: PatientIdentifier,
  systems: Readonly<Record<string, string>> = {},
): string | undefined {
  if (Object.hasOwn(systems, authority)) return systems[authority];
  return /^(urn|https?):\S+$/.test(authority) ? authority : undefined;
}

/** An authority that issues several kinds of number is written `NORTH#PI` for all but its record number. */
const issuerOf = ({ authority = '' }: PatientIdentifier): string => authority.replace(/#[^#]*$/, '');

const isLeading = ({ patientId, retiredIdentifiers = [] }: Identity, { value }: PatientIdentifier): boolean =>
  value === patientId || retiredIdentifiers.some((it) => it.value === value);

const differ = (a: string | undefined, b: string | undefined): boolean => a !== undefined && b !== undefined && a !== b;

/** Two hospitals that name no authority may still show that they mean two people. */
const contradict = (a: Identity, b: Identity): boolean =>
  (a.caseId === b.caseId && differ(a.visitAuthority, b.visitAuthority)) ||
  (differ(a.sender, b.sender) && differ(a.birthDate, b.birthDate));

/**
 * Whether two drafts share an identifier. One that lacks its authority is weak evidence: it counts where both know
 * the patient by it or name the same visit, and nothing else tells them apart.
 */
export function samePatient(a: Identity, b: Identity): boolean {
  return identifiersOf(a).some((ours) =>
    identifiersOf(b).some((theirs) => {
      if (ours.value !== theirs.value) return false;
      if (ours.authority && ours.authority === theirs.authority) return true;
      if (differ(issuerOf(ours) || undefined, issuerOf(theirs) || undefined) || contradict(a, b)) return false;
      return a.caseId === b.caseId || (isLeading(a, ours) && isLeading(b, theirs));
    }),
  );
}

/** The patient whom a moved stay was taken from. */
export function formerPatientOf({ caseId, movedFrom = [] }: Identity): Identity {
  return { caseId, patientIdentifiers: movedFrom, retiredIdentifiers: movedFrom };
}

/** Whether a draft belongs in a stay. `stay` is the merge of that stay's drafts, or just its identity. */
export function belongsTo(draft: Identity, stay: Identity): boolean {
  if (draft.scope === 'every-stay') {
    if (!draft.movedFrom) return samePatient(draft, stay);
    return (
      draft.accountId !== undefined && draft.accountId === stay.accountId && samePatient(formerPatientOf(draft), stay)
    );
  }
  const mayBeCurrent = stay.encounterId !== undefined || !differ(draft.accountId, stay.accountId);
  if (draft.scope === 'current-stay' && mayBeCurrent && samePatient(draft, stay)) return true;

  const idsOf = (it: Identity): (string | undefined)[] => [it.caseId, it.encounterId, ...(it.formerCaseIds ?? [])];
  const ids = [...idsOf(stay), stay.parentCaseId];
  if (!idsOf(draft).some((id) => id !== undefined && ids.includes(id))) return false;
  const own = { ...stay, caseId: draft.caseId };
  if (identifiersOf(draft).length === 0 || identifiersOf(stay).length === 0) return !contradict(draft, own);
  return (
    samePatient(draft, own) || samePatient(formerPatientOf(draft), own) || samePatient(draft, formerPatientOf(own))
  );
}

/**
 * The id of a draft's stay when its plain one is another patient's, such as `5@SOUTH`. There is none where the sender
 * names no authority: then the clash is more likely a mistake.
 */
export function separateCaseId(draft: Identity): string | undefined {
  const leading = identifiersOf(draft).find(({ value }) => value === draft.patientId);
  const authority = draft.visitAuthority ?? leading?.authority ?? draft.sender;
  return authority === undefined
    ? undefined
    : `${draft.caseId}@${authority.replace(/^\w+:\/\/|\W+$/g, '').replace(/[^\w.:-]+/g, '-')}`;
}

/** Who a stay's patient is. A piece that has a retired id is trusted less, and one that has another patient's not at all. */
export interface Patient<Piece> extends Pick<Identity, 'patientIdentifiers' | 'retiredIdentifiers' | 'movedFrom'> {
  /** The pieces to take the patient's particulars from, the most trusted last. */
  readonly witnesses: readonly Piece[];
}

const keyOf = ({ authority = '', value }: PatientIdentifier): string => `${authority}|${value}`;

/** Follows the merges and moves in one stay's pieces, which are in order of issue. */
export function followMerges<Piece extends Identity>(pieces: readonly Piece[]): Patient<Piece> {
  let retired: PatientIdentifier[] = [];
  let disowned: PatientIdentifier[] = [];
  for (const { patientId, patientIdentifiers = [], retiredIdentifiers, movedFrom } of pieces) {
    if (retiredIdentifiers) retired = [...retired, ...retiredIdentifiers].filter(({ value }) => value !== patientId);
    if (!movedFrom) continue;
    const own = new Set(patientIdentifiers.map(keyOf));
    disowned = [...disowned, ...movedFrom].filter((it) => !own.has(keyOf(it)));
  }
  const isStranger = (piece: Piece): boolean =>
    disowned.length > 0 && samePatient(piece, formerPatientOf({ caseId: piece.caseId, movedFrom: disowned }));
  const own = pieces.filter((piece) => !isStranger(piece));
  const isRetired = ({ patientId }: Piece): boolean => retired.some(({ value }) => value === patientId);
  const listed = (identifiers: PatientIdentifier[]): PatientIdentifier[] | undefined =>
    identifiers.length > 0 ? identifierSet(identifiers) : undefined;
  return {
    witnesses: [...own.filter(isRetired), ...own.filter((piece) => !isRetired(piece))],
    patientIdentifiers: listed(own.flatMap((piece) => piece.patientIdentifiers ?? [])),
    retiredIdentifiers: listed(retired),
    movedFrom: listed([...disowned, ...pieces.filter(isStranger).flatMap(identifiersOf)]),
  };
}
