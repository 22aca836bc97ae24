import type { Draft } from '#ehr/pure';

const namesIcu = ({ movements = [] }: Draft): boolean => movements.some(({ careUnit }) => careUnit !== undefined);

/** When a patient who was in an ICU went to another ward, unless they are back. */
function leftIcuAt({ movements = [] }: Draft): number | undefined {
  const located = movements
    .filter(({ kind, ward, careUnit }) => (ward ?? careUnit) && kind !== 'mention' && kind !== 'discharge')
    .map(({ kind, careUnit, at, issued }) => ({
      // A cancellation's own time may be that of the transfer that it undoes.
      ms: (kind === 'cancel-transfer' ? issued : at?.ms) ?? issued ?? 0,
      isIcu: careUnit !== undefined,
    }))
    .sort((a, b) => a.ms - b.ms);
  if (!movements.some(({ careUnit }) => careUnit)) return undefined;
  const lastInIcu = located.findLastIndex(({ isIcu }) => isIcu);
  // Where only results have named the ICU, the moves before the last of them say nothing of leaving it.
  const seenAt = Math.max(0, ...movements.map(({ careUnit, issued = 0 }) => (careUnit ? issued : 0)));
  return located.slice(lastInIcu + 1).find(({ ms }) => lastInIcu >= 0 || ms >= seenAt)?.ms;
}

/**
 * The part of a draft that is for an ICU, if any is. Only a message that names an ICU opens a stay. Once the patient
 * has left, the stay still takes their moves, merges and discharge, and late results of their time there.
 */
export function icuPartOf(draft: Draft, stay: Draft | undefined): Draft | undefined {
  if (namesIcu(draft)) return draft;
  if (!stay) return undefined;
  const leftAt = leftIcuAt(stay) ?? Infinity;
  const entries = draft.entries.filter(({ time }) => !time || time.ms <= leftAt);
  if (entries.length === draft.entries.length) return draft;
  const moves = draft.movements?.some(({ kind }) => kind !== 'mention');
  return moves || entries.some(({ variable, status }) => variable ?? status) ? { ...draft, entries } : undefined;
}
