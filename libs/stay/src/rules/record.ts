import { type Draft, type Entry, identifiersOf, type Identity, mergeDrafts, type CaseRules } from '#ehr/pure';
import { canonicalJson, digestOf, InputError } from '#engine';
import type { Fragment, StayEvent, StayRecord } from './events';

export const EMPTY_RECORD: StayRecord = { pieces: [], batches: [], packed: [], seen: [], fragments: 0 };

/** Past this many, the older half of a stay's pieces become one. */
const MOST_PIECES = 200;
/** A fragment that restates more results than this counts as restating them all at once. */
const MOST_RESTATED = 20;

/** What a piece says, apart from when it was sent. An event of the visit is never like another. */
function gistOf({ issued, movements, encounter, ...piece }: Draft): string {
  return canonicalJson({
    ...piece,
    encounter: encounter && { ...encounter, issued: undefined },
    movements: movements?.map((it) => (it.kind === 'mention' ? { ...it, issued: undefined, at: undefined } : it)),
  });
}

const gists = new WeakMap<Draft, string>();

function knownGistOf(piece: Draft): string {
  if (!gists.has(piece)) gists.set(piece, gistOf(piece));
  return gists.get(piece)!;
}

/** The same list, where the piece changes nothing. */
function withPiece(pieces: Draft[], piece: Draft, rules: CaseRules): Draft[] {
  const gist = knownGistOf(piece);
  const alike = pieces.findLast((it) => knownGistOf(it) === gist);
  if (alike && (alike.issued ?? 0) > (piece.issued ?? 0)) return pieces;
  const isUndated = (piece.issued ?? piece.movements ?? piece.encounter) === undefined;
  if (isUndated && alike === pieces.at(-1) && alike) return pieces;
  const all = [...pieces.filter((it) => it !== alike), piece];
  if (all.length <= MOST_PIECES) return all;
  const older = all.splice(0, MOST_PIECES / 2);
  const issued = Math.max(...older.map((it) => it.issued ?? 0));
  return [{ ...mergeDrafts(older[0]!.caseId, older, rules), issued }, ...all];
}

/** What a draft states again, where only the order of arrival can tell which statement is the later. */
function restatedBy({ entries, issued, ward, bed, age, admitted, careUnit, baselineCreatinine }: Draft): string[] {
  const results = entries
    .filter(({ id, status }) => id ?? (status && status !== 'preliminary'))
    .map((it) => `${it.issued}/${it.id ?? `${it.variable}@${it.hour ?? it.time?.ms}`}`);
  const hasProfile = (ward ?? bed ?? age ?? admitted ?? careUnit ?? baselineCreatinine) !== undefined;
  return [...(results.length > MOST_RESTATED ? [`${issued}/many`] : results), ...(hasProfile ? [`${issued}`] : [])];
}

/** The draft as a fragment, unless it is a repeat. What sets a value back after another changed it is no repeat. */
export function asFragment({ seen }: Pick<StayRecord, 'seen'>, draft: Draft, receivedAt: number): Fragment | undefined {
  const digest = digestOf(draft);
  const index = seen.findLastIndex((it) => it.digest === digest);
  const restates = index < 0 ? [] : restatedBy(draft);
  const isOvertaken = (): boolean =>
    seen.slice(index + 1).some((it) => it.restates.some((key) => restates.includes(key)));
  if (index < 0 || isOvertaken()) return { draft, digest, receivedAt };
  // Asking again is a new request, though it looks the same. Its values have been counted.
  return draft.deliberate && { draft: { ...draft, entries: [] }, digest, receivedAt };
}

/** The events for those drafts that are new to a stay. */
export function admit(record: StayRecord, drafts: readonly Draft[], receivedAt: number): StayEvent[] {
  const seen = [...record.seen];
  return drafts.flatMap((draft) => {
    const data = asFragment({ seen }, draft, receivedAt);
    if (data) seen.push({ digest: data.digest, restates: restatedBy(draft) });
    return data ? { type: 'stay.fragment.received' as const, data } : [];
  });
}

/** Throws `InputError` for a fragment that would spoil every later assessment. */
export function withFragment(
  record: StayRecord,
  { draft, digest, receivedAt }: Fragment,
  rules: CaseRules,
): StayRecord {
  const { entries, deliberate, atHour, recordEndHour, ...piece } = draft;
  return {
    ...record,
    pieces: withPiece(record.pieces, { ...piece, entries: [] }, rules),
    batches: entries.length > 0 ? [...record.batches, entries] : record.batches,
    seen: [...record.seen, { digest, restates: restatedBy(draft) }],
    isLocal: isLocal(record, draft),
    fragments: record.fragments + 1,
    firstAt: record.firstAt ?? receivedAt,
    lastAt: Math.max(record.lastAt ?? 0, receivedAt),
  };
}

function isLocal(record: StayRecord, { admitted, entries }: Draft): boolean | undefined {
  let found = record.isLocal;
  const timed = entries.filter(({ time, until }) => time ?? until?.time);
  for (const moment of [admitted, ...timed.map(({ time }) => time), ...timed.map(({ until }) => until?.time)]) {
    if (!moment || moment.dayOnly) continue;
    found ??= moment.local === true;
    if (found !== (moment.local === true))
      throw new InputError(
        "Some of this stay's times state a zone and others do not. Name the zone in the setting input.timezone",
      );
  }
  return found;
}

/** A new stream knows only the latest repeats. An older one adds values that the window has, and they count once. */
export const recentlySeen = ({ seen }: StayRecord): StayRecord['seen'] => seen.slice(-100);

/** Those that are not packed. */
export const entriesOf = ({ batches }: StayRecord): Entry[] => ([] as Entry[]).concat(...batches);

/** The whole stay as one draft. With no entries it still says who and where the patient is. */
export function draftOf(caseId: string, record: StayRecord, rules: CaseRules, entries: Entry[] = []): Draft {
  const draft = mergeDrafts(caseId, [...record.pieces, { caseId, entries }], rules);
  if (record.joinedTo) draft.state = 'cancelled';
  return draft.admitted || !record.assumedOrigin ? draft : { ...draft, admitted: record.assumedOrigin };
}

export const visitAlias = (id: string): string => `visit:${id}`;

/** The ids by which messages may name a stay. */
export function visitIdsOf({ caseId, encounterId, parentCaseId, formerCaseIds = [] }: Identity): string[] {
  return [...new Set([caseId, encounterId, parentCaseId, ...formerCaseIds])].filter((id) => id !== undefined);
}

export function patientAliasesOf(identity: Identity): string[] {
  return [...identifiersOf(identity), ...(identity.movedFrom ?? [])].map(({ value }) => `patient:${value}`);
}

export const aliasesOf = (identity: Identity): string[] => [
  ...new Set([...visitIdsOf(identity).map(visitAlias), ...patientAliasesOf(identity)]),
];
