import { codeStatusIn } from '../../meaning/code-status';
import type { Entry } from '../../pure/draft';
import type { Header } from './header';
import { firstOf, type Segment } from './segment';

const variable = 'treatment_limit';

/** The code status in an ADT message's advance directive (PV2-45, PD1-15), or in an order for one. */
export function readCodeStatus(segments: readonly Segment[], header: Header): Entry[] {
  const issued = header.sent?.ms;
  if (header.type === 'ADT') {
    const directives = [firstOf(segments, 'PV2')?.repetitions(45), firstOf(segments, 'PD1')?.repetitions(15)];
    const value = directives.map((stated = []) => codeStatusIn(stated.flat())).find((it) => it !== undefined);
    return value === undefined ? [] : [{ variable, value, time: header.occurred, issued }];
  }
  if (header.type !== 'ORM' && header.type !== 'OMG') return [];
  let orc: Segment | undefined;
  return segments.flatMap((segment): Entry[] => {
    if (segment.name === 'ORC') orc = segment;
    const value = segment.name === 'OBR' ? codeStatusIn(segment.words(4)) : undefined;
    if (value === undefined) return [];
    // HL7 table 0119: cancelled or discontinued, and new, changed or accepted.
    const control = orc?.get(1) ?? 'NW';
    const hasEnded = /^(CA|OC|CR|DC|OD|DR)$/.test(control);
    if (hasEnded ? value === 0 : !/^(NW|XO|XX|OK|RO|SC)$/.test(control)) return [];
    const stated = hasEnded ? [orc?.get(15), orc?.get(9)] : [orc?.get(15), segment.get(7), orc?.get(9)];
    const time = stated.map((it) => header.time(it)).find((it) => it && !it.dayOnly) ?? header.sent;
    return [{ variable, value: hasEnded ? 0 : value, time, issued }];
  });
}
