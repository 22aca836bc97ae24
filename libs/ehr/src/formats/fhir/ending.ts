import type { JsonObject } from '../../io/json-values';
import { dispositionOf } from '../../meaning/disposition';
import type { Ending } from '../../pure/endings';
import type { ReadContext } from '../reader';
import type { Encounter } from './encounter';
import { issuedAt, momentOf } from './values';

/** What a Patient says in `deceased[x]`. */
export function readDeath(patient: JsonObject, context: ReadContext): Ending | undefined {
  const { deceasedBoolean, deceasedDateTime } = patient;
  const issued = issuedAt(patient, context);
  if (deceasedBoolean === false) return { basis: 'indicator', issued };
  if (deceasedBoolean !== true && typeof deceasedDateTime !== 'string') return undefined;
  return { basis: 'indicator', died: true, at: momentOf(deceasedDateTime, context)?.ms, issued };
}

function dispositionIn({ disposition, state, partOf, start, end, issued }: Encounter): Ending[] {
  const died = dispositionOf(disposition);
  // Leaving a part of the hospital stay, such as the ICU, is not survival.
  const isWholeStay = partOf === undefined;
  if (state === 'cancelled') return isWholeStay ? [{ basis: 'disposition', issued }] : [];
  if (died || (died === false && isWholeStay && state === 'discharged'))
    return [{ basis: 'disposition', died, at: end?.ms, admitted: start?.ms, issued }];
  // With no date, an open encounter may be an old version that came late.
  return isWholeStay && state === 'admitted' && issued !== undefined ? [{ basis: 'disposition', issued }] : [];
}

/** What a stay's encounter, the hospital stay around it and its Patient say of how it ended. */
export function endingsOf(
  stayId: string,
  known: readonly Encounter[],
  death: Ending | undefined,
  { isFragment }: ReadContext,
): Ending[] {
  const own = known.find(({ id }) => id === stayId);
  const parent = known.find(({ keys }) => keys.includes(own?.partOf ?? ''));
  const dispositions = [parent, own].flatMap((encounter) => (encounter ? dispositionIn(encounter) : []));
  const stated = dispositions.filter(({ died }) => died !== undefined);
  const hospitalStay = parent ?? (own?.partOf === undefined && !own?.isIcu ? own : undefined);
  const left = hospitalStay?.state === 'discharged' ? hospitalStay.end?.ms : undefined;
  // In a feed, an undated death that comes with its encounter is news of that stay. In an export it may be years later.
  const issued = death?.issued ?? (isFragment && death?.died && death.at === undefined ? own?.end?.ms : undefined);
  return [
    ...(stated.length > 0 ? stated : dispositions).slice(0, 1),
    ...(death ? [{ ...death, admitted: hospitalStay?.start?.ms, left, issued }] : []),
  ];
}
