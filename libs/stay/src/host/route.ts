import { belongsTo, type Draft, identifiersOf, samePatient, separateCaseId } from '#ehr/pure';
import { InputError } from '#engine';
import { patientAliasesOf, visitAlias, visitIdsOf } from '../rules/record';
import { isOver } from '../rules/result';

interface Candidate {
  readonly header: Draft;
}

/** The aliases of every stay that a draft could belong to, or whose id it could ask for. */
export function aliasesToAsk(draft: Draft): string[] {
  const ids = [draft.caseId, separateCaseId(draft), ...(draft.formerCaseIds ?? [])].filter((id) => id !== undefined);
  return [...ids.map(visitAlias), ...(draft.scope ? patientAliasesOf(draft) : [])];
}

/** Two ICU stays may share an encounter, so a draft joins a stay only by an id that the draft goes by. */
export function fits(draft: Draft, stay: Draft): boolean {
  if (stay.caseId === separateCaseId(draft) && belongsTo({ ...draft, caseId: stay.caseId }, stay)) return true;
  const ids = visitIdsOf(stay);
  const isNamed = [draft.caseId, ...(draft.formerCaseIds ?? [])].some((id) => ids.includes(id));
  return (isNamed || draft.scope !== undefined) && belongsTo(draft, stay);
}

/** The ids of the cases that a draft goes to. One that no stay has yet is to be opened. `stays` is oldest first. */
export function route(draft: Draft, stays: readonly Candidate[]): string[] {
  const idsOf = (chosen: readonly Candidate[]): string[] => chosen.map(({ header }) => header.caseId);
  const fitting = stays.filter(({ header }) => fits(draft, header));
  if (draft.scope === 'every-stay') return idsOf(fitting);
  const own = ofOnePatient(draft, fitting);
  const named = own.filter(({ header }) => header.caseId === draft.caseId);
  const open = own.filter((stay) => !isOver(stay));
  // A result that came before its patient's merge has opened a stay under the new id, which must not draw off the rest.
  const current = open.findLast(({ header }) => !isNamedAfterPatient(header)) ?? open.at(-1);
  const chosen = draft.scope ? [current ? [current] : [], named] : [[...new Set([...named, ...open])], own.slice(-1)];
  return idsOf(chosen.find(({ length }) => length > 0) ?? [{ header: { ...draft, caseId: freeId(draft, stays) } }]);
}

const isNamedAfterPatient = (stay: Draft): boolean =>
  stay.encounterId === undefined && identifiersOf(stay).some(({ value }) => value === stay.caseId);

function ofOnePatient(draft: Draft, stays: readonly Candidate[]): readonly Candidate[] {
  const isOne = (some: readonly Candidate[]): boolean => {
    const [first, ...others] = some.map(({ header }) => header).filter((it) => identifiersOf(it).length > 0);
    return others.every((other) => samePatient(first!, other));
  };
  if (draft.formerCaseIds || isOne(stays)) return stays;
  const ofSender = stays.filter(({ header }) => header.sender === draft.sender);
  if (ofSender.length > 0 && isOne(ofSender)) return ofSender;
  throw new InputError('The message fits the stays of two patients. It must name the authority of its patient id');
}

/** Another hospital's visit of the same number gets an id of its own. Within one hospital, a clash is a mistake. */
function freeId(draft: Draft, stays: readonly Candidate[]): string {
  const holderOf = (id: string): Draft | undefined => stays.find(({ header }) => header.caseId === id)?.header;
  const holder = holderOf(draft.caseId);
  if (!holder) return draft.caseId;
  const separate = separateCaseId(draft);
  if (separate !== undefined && separate !== separateCaseId(holder) && !holderOf(separate)) return separate;
  throw new InputError(
    'The message names another patient than earlier messages of this stay. If the two ids are being merged, send it again after the merge',
  );
}
