import { withoutUndefined } from '#engine';
import { unreadable } from '../../meaning/measure';
import { setProfile } from '../../meaning/profile';
import type { Draft, Entry } from '../../pure/draft';
import type { EndedDraft } from '../../pure/endings';
import { followMovements } from '../../pure/movements';
import { readAdministrations } from './administrations';
import { readCodeStatus } from './code-status';
import { readEndings } from './ending';
import type { Header } from './header';
import { MOVES, PATIENT_MERGES, readIdentity, RENUMBERINGS } from './identity';
import { KIND_OF_EVENT, readMovement } from './movement';
import { OrderReader, ordersIn } from './results';
import { firstOf, type Segment } from './segment';

export const TYPES_READ = ['ADT', 'ORU', 'OUL', 'RAS'];
const ORDERS = new Set(['ORM', 'OMG']);

/** An order is not an administration. A code status, though, is nothing but an order. */
export const isRead = (header: Header, segments: readonly Segment[]): boolean =>
  TYPES_READ.includes(header.type) || (ORDERS.has(header.type) && readCodeStatus(segments, header).length > 0);

/** They add or update a person's particulars. */
const PERSON_EVENTS = new Set(['A28', 'A31']);

const isHonoured = (event: string): boolean =>
  Object.hasOwn(KIND_OF_EVENT, event) ||
  [PATIENT_MERGES, RENUMBERINGS, MOVES, PERSON_EVENTS].some((it) => it.has(event));

/** Reads a message into one draft for each patient and visit in it. */
export function readHl7Message(header: Header, segments: readonly Segment[]): EndedDraft[] {
  return splitAt('PID', segments)
    .flatMap((own) => (header.event === 'A45' ? splitMoves(own) : [own]))
    .map((own) => ({
      ...readPatient(header, own),
      ...(header.type === 'ADT' && { endings: readEndings(own, header) }),
    }))
    .flatMap((draft) => (draft.retiredIdentifiers && draft.scope !== 'every-stay' ? [draft, newsOf(draft)] : draft));
}

/** A merge that names one visit still concerns the patient's others. */
function newsOf({ caseId, patientId, patientIdentifiers, retiredIdentifiers, sender, issued }: Draft): Draft {
  return {
    caseId: patientId ?? caseId,
    patientId,
    patientIdentifiers,
    retiredIdentifiers,
    sender,
    issued,
    scope: 'every-stay',
    entries: [],
  };
}

function splitAt(name: string, segments: readonly Segment[]): Segment[][] {
  const groups: Segment[][] = [[]];
  let hasOne = false;
  for (const segment of segments) {
    if (segment.name === name && hasOne) groups.push([]);
    hasOne ||= segment.name === name;
    groups.at(-1)?.push(segment);
  }
  return groups;
}

/** One A45 may move several visits, each with its MRG and PV1. */
function splitMoves(segments: readonly Segment[]): Segment[][] {
  const patient = segments.filter(({ name }) => name === 'PID');
  return splitAt('MRG', segments).map((move) => [...patient, ...move]);
}

function readPatient(header: Header, segments: readonly Segment[]): Draft {
  const { type, event, context } = header;
  const isAdt = type === 'ADT';
  const hasValues = segments.some(({ name }) => name === 'OBX');
  const movesPatient = Object.hasOwn(KIND_OF_EVENT, event) && (event !== 'A08' || firstOf(segments, 'PV1'));
  const entries: Entry[] = [];
  const identity = readIdentity(segments, header, isAdt && !movesPatient && !hasValues);
  const draft: Draft = { ...identity, issued: header.sent?.ms, entries };
  const pid = firstOf(segments, 'PID');
  setProfile(draft, 'birth_date', pid?.get(7) ?? '', 'PID', context);
  setProfile(draft, 'sex', pid?.get(8) ?? '', 'PID', context);

  for (const { name, where } of segments)
    if (!/^[A-Z][A-Z\d]{2}$/.test(name)) entries.push(unreadable(where, 'it is not a segment'));
  for (const order of ORDERS.has(type) ? [] : ordersIn(segments, header))
    new OrderReader(order, header, entries).read();
  if (type === 'RAS') for (const entry of readAdministrations(segments, header)) entries.push(entry);
  if (draft.scope !== 'every-stay') entries.push(...readCodeStatus(segments, header));

  // The PV1 of a planned admission or a pending transfer tells where the patient is not.
  if (isAdt && !isHonoured(event)) {
    entries.push({
      note: { kind: 'message', subject: `of the event ADT^${event || '(none)'}, which is not followed` },
    });
    return draft;
  }
  const movement = draft.scope === 'every-stay' ? undefined : readMovement(firstOf(segments, 'PV1'), header, entries);
  if (!movement) return draft;
  const { assumed, ...whereabouts } = followMovements([movement]);
  return { ...draft, ...withoutUndefined(whereabouts), movements: [movement] };
}
