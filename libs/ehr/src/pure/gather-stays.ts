import { type Draft, mergeDrafts } from './draft';
import { append } from './group-by';
import {
  belongsTo,
  followMerges,
  formerPatientOf,
  identifiersOf,
  type Identity,
  samePatient,
  separateCaseId,
} from './identity';
import { Unions } from './unions';

/** A patient who is known under more numbers and visits than this is compared by the first of them. */
const MOST_COMPARED = 50;

/** For each identity, the index of the first one of the same patient. The order of merges does not matter. */
export function groupPatients(identities: readonly Identity[]): number[] {
  const unions = new Unions();
  const at = (index: number): Identity => identities[index] as Identity;

  /** Joins the candidate that fits best, and none where two patients fit equally well. */
  const joinLikeliest = (index: number, candidates: readonly number[]): void => {
    const { caseId, sender } = at(index);
    const fit = (other: number): number =>
      2 * Number(at(other).caseId === caseId) + Number(at(other).sender === sender);
    const best = Math.max(...candidates.map(fit));
    unions.joinOnly(
      index,
      candidates.filter((other) => fit(other) === best),
    );
  };

  const firstWith = new Map<string, number>();
  const withValue = new Map<string, number[]>();
  const withCase = new Map<string, number[]>();
  const withAccount = new Map<string | undefined, number[]>();
  identities.forEach((identity, index) => {
    append(withCase, identity.caseId, index);
    if (identity.accountId !== undefined) append(withAccount, identity.accountId, index);
    for (const { value, authority } of identifiersOf(identity)) {
      if (authority === undefined) continue;
      const key = `${authority}\0${value}`;
      unions.join(index, firstWith.get(key) ?? index);
      if (!firstWith.has(key)) firstWith.set(key, index);
      append(withValue, value, index);
    }
  });
  const some = (indexes: readonly number[] = []): number[] => indexes.slice(0, MOST_COMPARED);
  identities.forEach((identity, index) => {
    const inCase = some(withCase.get(identity.caseId)).filter((other) => other !== index);
    const identifiers = identifiersOf(identity);
    if (identifiers.length === 0) {
      const owners = inCase.filter((other) => belongsTo(identity, at(other)));
      const named = owners.filter((other) => identifiersOf(at(other)).length > 0);
      return joinLikeliest(index, named.length > 0 ? named : owners.slice(0, 1));
    }
    for (const { value, authority } of identifiers) {
      const known = some(withValue.get(value));
      const isStated = (other: number): boolean =>
        identifiersOf(at(other)).some((it) => it.value === value && it.authority);
      const candidates = authority === undefined ? known : inCase.filter(isStated);
      joinLikeliest(
        index,
        candidates.filter((other) => other !== index && samePatient(identity, at(other))),
      );
      if (authority === undefined) append(withValue, value, index);
    }
  });

  // A visit that was moved takes its messages along, and the two patients stay two.
  const patients = identities.map((_, index) => unions.rootOf(index));
  identities.forEach((move, index) => {
    if (!move.movedFrom) return;
    const candidates = move.scope
      ? (withAccount.get(move.accountId) ?? [])
      : [move.caseId, ...(move.formerCaseIds ?? [])].flatMap((id) => withCase.get(id) ?? []);
    const visits = new Set(
      candidates.filter((other) => samePatient(formerPatientOf(move), at(other))).map((other) => at(other).caseId),
    );
    for (const other of [...visits].flatMap((id) => withCase.get(id) ?? [])) {
      const isTheirs = identifiersOf(at(other)).length === 0 || samePatient(formerPatientOf(move), at(other));
      if (isTheirs || unions.rootOf(other) === unions.rootOf(index)) patients[other] = unions.rootOf(index);
    }
  });
  return patients;
}

const byIssue = (a: Draft, b: Draft): number => (a.issued ?? 0) - (b.issued ?? 0);

/** Sorts one patient's drafts into stays. One with no visit number belongs to the last visit that began before it. */
export function groupVisits(drafts: readonly Draft[]): Map<string, Draft[]> {
  const ordered = [...drafts].sort(byIssue);
  const renamed = new Map<string, string>();
  for (const { caseId, formerCaseIds } of ordered) {
    if (formerCaseIds) renamed.delete(caseId);
    for (const former of formerCaseIds ?? []) if (former !== caseId) renamed.set(former, caseId);
  }
  const currentId = (id: string): string => {
    for (let next = renamed.get(id); next !== undefined; next = renamed.get(id)) id = next;
    return id;
  };

  const visits = new Map<string, Draft[]>();
  for (const draft of drafts) if (!draft.scope) append(visits, currentId(draft.caseId), draft);
  const unnumbered = drafts.filter(({ scope }) => scope === 'current-stay');
  const starts = (unnumbered.length > 0 ? [...visits] : [])
    .map(([id, own]) =>
      mergeDrafts(
        id,
        own.map((draft) => ({ ...draft, entries: [] })),
      ),
    )
    .filter(({ state }) => state !== 'cancelled')
    .map(({ caseId, accountId, admitted, movements = [] }) => ({
      caseId,
      accountId,
      at: Math.min(admitted?.ms ?? 0, ...movements.flatMap(({ kind, at }) => (kind === 'admit' && at ? at.ms : []))),
    }))
    .sort((a, b) => a.at - b.at);
  const survivor = followMerges(ordered).witnesses.findLast(({ patientId }) => patientId)?.patientId;
  for (const draft of unnumbered) {
    const { caseId, accountId, entries, issued = 0 } = draft;
    const at = entries.find(({ time }) => time)?.time?.ms ?? issued;
    const billed = starts.filter((start) => accountId !== undefined && start.accountId === accountId);
    const fitting = billed.length > 0 ? billed : starts;
    const visit = fitting.findLast((start) => start.at <= at) ?? fitting[0];
    append(visits, visit?.caseId ?? (accountId === undefined ? (survivor ?? caseId) : currentId(caseId)), draft);
  }
  const news = drafts.filter(({ scope }) => scope === 'every-stay');
  for (const own of visits.values())
    for (const draft of news) if (!draft.movedFrom || own.some((it) => belongsTo(draft, it))) own.push(draft);
  return visits;
}

const SHARED_ID = 'Another patient has the same visit or encounter id, so this case got an id of its own';

/** Gives each stay of one input an id of its own. The first to ask for an id keeps it. */
export class CaseIds {
  private readonly taken = new Set<string>();

  claim(stay: Draft): Draft {
    const separate = separateCaseId(stay) ?? stay.caseId;
    let caseId = this.taken.has(stay.caseId) ? separate : stay.caseId;
    for (let count = 2; this.taken.has(caseId); count += 1) caseId = `${separate}~${count}`;
    this.taken.add(caseId);
    if (caseId === stay.caseId) return stay;
    return { ...stay, caseId, entries: [...stay.entries, { note: { kind: 'assumed', subject: SHARED_ID } }] };
  }
}
