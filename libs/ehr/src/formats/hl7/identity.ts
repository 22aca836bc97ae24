import { InputError, withoutUndefined } from '#engine';
import { boundedId } from '../../meaning/ids';
import { identifierSet, type PatientIdentifier } from '../../pure/case';
import type { Identity } from '../../pure/identity';
import { clip } from '../../pure/notes';
import { isPlaceholder } from '../identifiers';
import type { Header } from './header';
import { firstOf, type Segment } from './segment';

// HL7 v2 chapter 3. MRG names what was wrong, and PID and PV1 what is right.
/** The patient of MRG is the patient of PID. */
export const PATIENT_MERGES = new Set(['A18', 'A30', 'A34', 'A36', 'A39', 'A40', 'A43', 'A46', 'A47', 'A48']);
/** An account or a visit gets another number, or joins another. */
export const RENUMBERINGS = new Set(['A06', 'A07', 'A35', 'A41', 'A42', 'A49', 'A50']);
/** An account or a visit was filed under the wrong patient. */
export const MOVES = new Set(['A44', 'A45']);

/** The names of an assigning authority (HD). An ISO OID is written as FHIR writes it. */
function authoritiesOf([name = '', universal = '', type = '']: readonly string[] = []): string[] {
  return [name, universal && type === 'ISO' ? `urn:oid:${universal}` : universal]
    .filter(Boolean)
    .map((it) => boundedId(it));
}

/** The identifiers in a CX field. One authority's other kinds of number must not be taken for its record numbers. */
function identifiersIn(segment: Segment | undefined, field: number): PatientIdentifier[] {
  const stated = (segment?.subcomponents(field) ?? [])
    .map(([id, , , authority, type, facility]) => ({
      value: boundedId(id?.[0] ?? ''),
      authorities: [authoritiesOf(authority), authoritiesOf(facility)].find((it) => it.length > 0) ?? [''],
      type: clip(type?.[0] ?? '', 10),
    }))
    .filter(({ value }) => value !== '')
    .filter(({ value }, index) => index === 0 || !isPlaceholder(value));
  return stated.flatMap(({ value, authorities, type }) => {
    const siblings = stated.filter((it) => it.authorities[0] === authorities[0]);
    const isMain = type === (siblings.find((it) => /^MRN?$/.test(it.type)) ?? siblings[0])?.type;
    return authorities.map((name) =>
      withoutUndefined({ value, authority: (isMain ? name : `${name}#${type}`) || undefined }),
    );
  });
}

/** The identifiers in the first of these fields that has any. */
const firstIdentifiers = (segment: Segment | undefined, ...fields: number[]): PatientIdentifier[] =>
  fields.map((field) => identifiersIn(segment, field)).find((it) => it.length > 0) ?? [];

const listed = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

/** Whose message it is. `isAboutPatient`: with no visit, it holds news for every stay of theirs, and no values. */
export function readIdentity(segments: readonly Segment[], header: Header, isAboutPatient: boolean): Identity {
  const [pid, pv1] = [firstOf(segments, 'PID'), firstOf(segments, 'PV1')];
  const event = header.type === 'ADT' ? header.event : '';
  const merges = segments.filter(({ name }) => name === 'MRG');
  const current = firstIdentifiers(pid, 3, 2);
  const [visit] = [...identifiersIn(pv1, 19), ...(event === 'A45' ? identifiersIn(merges[0], 5) : [])];
  const account = identifiersIn(pid, 18)[0]?.value;
  const caseId = visit?.value ?? account ?? current[0]?.value;
  if (!caseId) throw new InputError('The message names neither a visit (PV1-19) nor a patient (PID-3)');

  const isChange = PATIENT_MERGES.has(event) || RENUMBERINGS.has(event) || MOVES.has(event);
  if (isChange && merges.length === 0 && event !== 'A06' && event !== 'A07')
    throw new InputError(`The ADT^${event} has no MRG segment to say what it changes`);
  const changes = isChange ? merges : [];
  const isCurrent = (it: PatientIdentifier): boolean =>
    current.some(
      ({ value, authority }) => value === it.value && (authority === it.authority || !authority || !it.authority),
    );
  const named = changes.flatMap((mrg) => firstIdentifiers(mrg, 1, 4));
  const prior = named.filter((it) => !isCurrent(it));
  const isMerge = PATIENT_MERGES.has(event);
  // Outside a merge, another patient in MRG-1 is where the account or the visit came from.
  const movedFrom = isMerge || prior.length < named.length ? [] : prior;
  const formerAccount = changes.map((mrg) => mrg.get(3)).find(Boolean);
  const formerCaseIds = (visit ? changes.map((mrg) => mrg.get(5)) : account ? [formerAccount] : []).filter(
    (id): id is string => Boolean(id) && id !== caseId,
  );
  const isNews = isAboutPatient && formerCaseIds.length === 0;
  return withoutUndefined({
    caseId,
    patientId: current[0]?.value,
    patientIdentifiers: listed(identifierSet(isMerge ? [...current, ...prior] : current)),
    retiredIdentifiers: isMerge ? listed(prior) : undefined,
    movedFrom: listed(movedFrom),
    encounterId: visit?.value,
    visitAuthority: visit?.authority,
    formerCaseIds: listed(formerCaseIds),
    accountId: movedFrom.length > 0 && !visit ? (formerAccount ?? account) : account,
    sender: header.sender,
    scope: visit ? undefined : isNews || movedFrom.length > 0 ? 'every-stay' : 'current-stay',
  });
}
