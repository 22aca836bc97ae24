import { dispositionOf } from '../../meaning/disposition';
import type { Ending } from '../../pure/endings';
import type { Header } from './header';
import { firstOf, type Segment } from './segment';

/** A cancelled discharge or admission. */
const CANCELLATIONS = new Set(['A11', 'A13', 'A23']);
/** The updates that can put a death indicator right. */
const UPDATES = new Set(['A08', 'A31']);

/** What an ADT message says in PV1-36 (disposition), PV1-45 (discharge), PID-29 (time of death) and PID-30 (indicator). */
export function readEndings(segments: readonly Segment[], header: Header): Ending[] {
  const { event } = header;
  const issued = header.sent?.ms;
  if (CANCELLATIONS.has(event)) return (['disposition', 'indicator'] as const).map((basis) => ({ basis, issued }));

  const [pid, pv1] = [firstOf(segments, 'PID'), firstOf(segments, 'PV1')];
  const isDischarge = event === 'A03';
  const diedAt = header.time(pid?.get(29))?.ms;
  const flag = pid?.get(30).toUpperCase();
  const isDeceased = flag === 'N' ? false : flag === 'Y' || diedAt !== undefined || undefined;
  const left = (header.time(pv1?.get(45)) ?? (isDischarge ? header.occurred : undefined))?.ms;
  const visit = { admitted: header.time(pv1?.get(44))?.ms, left, issued };
  const words = pv1?.words(36) ?? [];
  const disposition = dispositionOf(words, isDeceased);

  const endings: Ending[] = [];
  if (disposition) endings.push({ basis: 'disposition', died: true, at: diedAt ?? left, ...visit });
  // Before the discharge, a destination is only a plan.
  else if (disposition === false && (isDischarge || left !== undefined))
    endings.push({ basis: 'disposition', died: false, at: left, ...visit });
  if (isDeceased) endings.push({ basis: 'indicator', died: true, at: diedAt, ...visit });
  // A code that is not understood may be a move to a ward.
  else if (isDeceased === false && isDischarge && words.length === 0)
    endings.push({ basis: 'disposition', died: false, at: left, ...visit });
  else if (isDeceased === false && UPDATES.has(event)) endings.push({ basis: 'indicator', issued });
  return endings;
}
