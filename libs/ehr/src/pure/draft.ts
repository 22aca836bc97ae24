import { z } from 'zod';
import { withoutUndefined } from '#engine';
import { atHourSchema } from './case';
import { CASE_RULES, type CaseRules } from './case-rules';
import { followMerges, identitySchema } from './identity';
import { momentSchema } from './moment';
import { ASSUMPTIONS, compactMovements, followMovements, movementSchema, movementsOf } from './movements';
import { noteSchema, Tally } from './notes';
import { encounterVersionSchema, followEncounter, newerVersion, notePlace, type Place, placeSchema } from './places';

/** A measurement in its canonical unit, a note on something that was left out, or both. */
const entrySchema = z.object({
  variable: z.string().optional(),
  value: z.number().optional(),
  hour: z.number().optional(),
  time: momentSchema.optional(),
  /** When an infusion or other support that began at `hour` or `time` ended. Without it, it runs until it is changed. */
  until: z.object({ hour: z.number().optional(), time: momentSchema.optional() }).optional(),
  /** The dose is per patient where the canonical one is per kg, or the reverse. It waits for the stay's weight. */
  needsWeight: z.literal(true).optional(),
  /** No unit was stated, and the number would fit another one than the canonical. */
  unitless: z.literal(true).optional(),
  source: z.string().optional(),
  note: noteSchema.optional(),
  /** The sender's id for the result: versions of one result share it. */
  id: z.string().optional(),
  /** The order that gave the result. A withdrawn entry with an order, and no variable or note, withdraws all of it. */
  orderedAs: z
    .object({ id: z.string().optional(), panel: z.string().optional(), ms: z.number().optional() })
    .optional(),
  /** Absent means final. */
  status: z.enum(['preliminary', 'corrected', 'withdrawn']).optional(),
  /** When this version was issued, in epoch milliseconds. */
  issued: z.number().optional(),
});

/** What a reader found out about a stay, or about a piece of one, before any check that needs the whole stay. */
export const draftSchema = identitySchema.extend({
  age: z.number().optional(),
  sex: z.enum(['male', 'female']).optional(),
  careUnit: z.string().optional(),
  ward: z.string().optional(),
  bed: z.string().optional(),
  baselineCreatinine: z.number().optional(),
  chronicDialysis: z.boolean().optional(),
  atHour: atHourSchema.optional(),
  /** An earlier reading of the case saw the record go on to this hour, and left those values out. */
  recordEndHour: z.number().optional(),
  admitted: momentSchema.optional(),
  /** `direct`: admitted to hospital in the ICU. `transfer`: `admitted` is a move into the ICU from another ward. */
  route: z.enum(['direct', 'transfer']).optional(),
  /** HL7's account of the visit. Where there is one, the admission, the unit, the bed and the state follow from it. */
  movements: z.array(movementSchema).optional(),
  /** FHIR's account of the visit, with the places that it refers to. The same fields follow from it. */
  encounter: encounterVersionSchema.optional(),
  places: z.array(placeSchema).optional(),
  /** `cancelled`: the admission was recorded in error. */
  state: z.enum(['admitted', 'discharged', 'cancelled']).optional(),
  /** When the sender wrote this piece, in epoch milliseconds. It orders pieces that disagree. */
  issued: z.number().optional(),
  /** The sender asks for a deliberation now. */
  deliberate: z.literal(true).optional(),
  entries: z.array(entrySchema),
  /** Warnings from an earlier reading of the same case. */
  warnings: z.array(z.string()).optional(),
});

export type { Moment } from './moment';
export type Entry = z.infer<typeof entrySchema>;
export type Draft = z.infer<typeof draftSchema>;

/** An empty stay is taken for a faulty export unless it carries this warning, which travels with it to a platform. */
export const NOTHING_MEASURED = 'Nothing was measured: the risk rests on the profile alone';

export const HOUR_MS = 3_600_000;

/** Entries that change how others at the same time are read. They never reach a case. */
export const BLADDER_IRRIGANT = 'bladder_irrigant';
export const NON_ARTERIAL_GAS = 'non_arterial_gas';

const PARTICULARS = ['patientId', 'age', 'birthDate', 'sex'] as const;
const LATEST_WINS_1 = [...PARTICULARS, 'encounterId', 'careUnit', 'state'] as const;
const LATEST_WINS = [
  'encounterId',
  'visitAuthority',
  'parentCaseId',
  'accountId',
  'careUnit',
  'state',
  'ward',
  'bed',
  'baselineCreatinine',
  'chronicDialysis',
  'atHour',
  'recordEndHour',
] as const;

/**
 * Joins the pieces of one stay. Where they disagree the one issued last wins, and then the one that came last. The
 * result keeps what a later merge, move or cancellation needs, so it can itself be a piece.
 */
export function mergeDrafts(caseId: string, stated: readonly Draft[], rules: CaseRules = CASE_RULES): Draft {
  const pieces = rules.version === 1 ? stated : withoutParentVisit(caseId, stated);
  const ordered = [...pieces].sort((a, b) => (a.issued ?? 0) - (b.issued ?? 0));
  const merged: Draft = { caseId, entries: pieces.flatMap((piece) => piece.entries) };
  for (const piece of ordered) if (piece.warnings) merged.warnings = [...(merged.warnings ?? []), ...piece.warnings];
  takeLatest(merged, ordered, rules.version === 1 ? LATEST_WINS_1 : LATEST_WINS);
  const admission = icuAdmission(ordered.filter((piece) => piece.admitted));
  if (admission) {
    merged.admitted = admission.admitted;
    // A later move to a ward must not rename the unit that the patient was admitted to.
    merged.careUnit = admission.careUnit ?? merged.careUnit;
  }
  if (rules.version === 1) return merged;

  const { witnesses, ...patient } = followMerges(ordered);
  takeLatest(merged, witnesses, [...PARTICULARS, 'sender', 'fhirReferences']);
  const formerIds = new Set(ordered.flatMap((piece) => piece.formerCaseIds ?? []));
  if (formerIds.size > 0) {
    merged.formerCaseIds = [...formerIds].sort();
    takeLatest(
      merged,
      ordered.filter((it) => it.formerCaseIds ?? !formerIds.has(it.caseId)),
      ['encounterId'],
    );
  }
  return withoutUndefined(locate({ ...merged, ...patient }, pieces));
}

/** What refers to the hospital stay around an ICU stay adds values to it, and says nothing of where or when it began. */
function withoutParentVisit(caseId: string, pieces: readonly Draft[]): readonly Draft[] {
  const parentId = pieces.findLast(({ parentCaseId }) => parentCaseId)?.parentCaseId;
  if (parentId === undefined || parentId === caseId) return pieces;
  return pieces.map((piece) => {
    if (piece.caseId !== parentId) return piece;
    const { patientId, patientIdentifiers, birthDate, sex, issued, places, entries } = piece;
    return { caseId, patientId, patientIdentifiers, birthDate, sex, issued, places, entries };
  });
}

function takeLatest(merged: Draft, ordered: readonly Draft[], fields: readonly (keyof Draft)[]): void {
  for (const piece of ordered)
    for (const field of fields) if (piece[field] !== undefined) Object.assign(merged, { [field]: piece[field] });
}

const DERIVED_NOTES = new Set<string | undefined>(Object.values(ASSUMPTIONS));

/** Works out the admission, the unit, the bed and the state again, where the pieces give an account of the visit. */
function locate(merged: Draft, pieces: readonly Draft[]): Draft {
  const versions = pieces.flatMap(({ encounter }) => encounter ?? []);
  const hasMovements = pieces.some(({ movements }) => movements);
  if (versions.length === 0 && !hasMovements) return merged;

  const places = new Map<string, Place>();
  for (const piece of pieces) for (const place of piece.places ?? []) notePlace(places, place);
  const encounter = versions.length > 0 ? versions.reduce(newerVersion) : undefined;
  const stated = pieces.flatMap((piece) => piece.movements ?? (piece.encounter ? [] : movementsOf(piece)));
  const movements = compactMovements(stated);
  const byEncounter = encounter
    ? movementsOf({ ...followEncounter(encounter, places), issued: encounter.issued ?? 0 })
    : [];
  const { assumed, route, ...whereabouts } = followMovements(compactMovements([...byEncounter, ...movements]));
  const entries = merged.entries.filter(({ note }) => !DERIVED_NOTES.has(note?.subject));
  // An encounter's reader says itself that it found no ICU.
  if (assumed && !(encounter && assumed === ASSUMPTIONS.noIcu))
    entries.push({ note: { kind: 'assumed', subject: assumed } });
  return {
    ...merged,
    ...whereabouts,
    entries,
    encounter,
    places: places.size > 0 ? [...places.values()] : undefined,
    movements: movements.length > 0 ? movements : undefined,
  };
}

function icuAdmission(pieces: readonly Draft[]): Draft | undefined {
  const stated = pieces.findLast((piece) => piece.route !== 'transfer');
  const direct = pieces.find((piece) => piece.route === 'direct');
  if (direct) return { ...direct, admitted: stated?.admitted };
  const transfers = pieces.filter((piece) => piece.route === 'transfer');
  return transfers.sort((a, b) => (a.admitted?.ms ?? 0) - (b.admitted?.ms ?? 0))[0] ?? stated;
}

/** What reading alone has to say of some drafts, before any check that needs the whole stay. */
export function warningsOf(drafts: readonly Draft[]): string[] {
  const tally = new Tally();
  for (const { entries } of drafts) for (const { note } of entries) if (note) tally.add(note);
  return tally.warnings();
}
