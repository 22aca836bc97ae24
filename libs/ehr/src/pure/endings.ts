import { withoutUndefined } from '#engine';
import type { Draft } from './draft';

/** What a message says of how a hospital stay ended. It travels beside a draft or a case, and never in one. */
export interface Ending {
  /** `disposition`: where the patient went. `indicator`: the patient has died, in hospital or not. */
  readonly basis: 'disposition' | 'indicator';
  /** Absent where the sender takes back what it said. */
  readonly died?: boolean;
  /** When the patient died, or left alive. All times are epoch milliseconds. */
  readonly at?: number;
  /** When the hospital stay began and ended, where the message says so. */
  readonly admitted?: number;
  readonly left?: number;
  readonly issued?: number;
}

/** A draft as its reader made it. */
export type EndedDraft = Draft & { readonly endings?: readonly Ending[] };

/** A death is often dated by its day alone, or noted after the discharge that it caused. Model-chosen and unreviewed. */
const SAME_DAY_MS = 86_400_000;

/** What a notice of death says of one stay: a death long after the discharge is none in hospital. */
function judgeDeath(notice: Ending, { state, admitted, movements, encounter, parentCaseId }: Draft): Ending[] {
  const { at, issued } = notice;
  if (at !== undefined && admitted && at < admitted.ms - SAME_DAY_MS) return [];
  if (notice.left === undefined && state !== 'discharged') return [notice];
  const discharged = movements?.findLast(({ kind }) => kind === 'discharge')?.at?.ms;
  const end = notice.left ?? discharged ?? encounter?.end?.ms;
  if (end === undefined) return at === undefined ? [notice] : [];
  if ((at ?? issued ?? Infinity) <= end + SAME_DAY_MS) return [notice];
  // Whoever outlived an ICU encounter may still have died on a ward.
  const isHospitalsEnd = (notice.left ?? discharged) !== undefined || !(parentCaseId ?? encounter?.isIcu);
  return at !== undefined && isHospitalsEnd ? [{ ...notice, died: false, at: end }] : [];
}

/** What some endings say of `stay`, which is the merge of its drafts. */
export function endingsFor(stay: Draft, endings: readonly Ending[] = []): Ending[] {
  const cancelled = stay.movements?.findLast(({ kind }) => kind === 'cancel-discharge')?.issued ?? 0;
  return endings
    .filter(({ issued = Infinity }) => issued >= cancelled)
    .flatMap((ending) => (ending.basis === 'indicator' && ending.died ? judgeDeath(ending, stay) : ending))
    .map(withoutUndefined)
    .sort((a, b) => (a.issued ?? 0) - (b.issued ?? 0));
}
