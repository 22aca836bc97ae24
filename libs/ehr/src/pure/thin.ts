import { type Catalogue, variableIn } from './case-rules';
import type { Entry } from './draft';
import { isWithin } from './ranges';
import { roundHour } from './rounding';

const MINUTE_MS = 60_000;
const THINNED = 'A monitor sent a value more than once a minute, so only the first of each minute is read';

/** A value of a kind that devices send without end, and that amends no other. Monitors mark theirs as preliminary. */
export function isMonitored({ variable = '', value, status }: Entry, catalogue: Catalogue): boolean {
  const found = variableIn(catalogue, variable);
  const isOfDevice = found?.kind === 'vital' || found?.kind === 'setting';
  const amends = status === 'corrected' || status === 'withdrawn';
  return isOfDevice && !amends && value !== undefined && isWithin(value, found.possible);
}

/**
 * Keeps each minute's first value of each vital sign and source, so an extreme that lasts a minute is kept. No later
 * value has a part in the choice, and thinning a part first changes nothing, so a live stay agrees with its file.
 */
export function thinned(entries: readonly Entry[], catalogue: Catalogue): readonly Entry[] {
  const series = new Map<string, Map<number, number>>();
  const firstsOf = ({ variable = '', source, hour, status }: Entry): Map<number, number> => {
    const isPlain = (source ?? status) === undefined && hour !== undefined;
    const name = isPlain ? variable : `${variable}/${source}/${status}/${hour === undefined}`;
    let firsts = series.get(name);
    if (!firsts) series.set(name, (firsts = new Map<number, number>()));
    return firsts;
  };
  const minuteOf = (entry: Entry): number => {
    if (!isMonitored(entry, catalogue)) return NaN;
    return entry.hour === undefined ? (entry.time?.ms ?? NaN) / MINUTE_MS : roundHour(entry.hour) * 60;
  };

  let isDense = false;
  for (const entry of entries) {
    const minute = minuteOf(entry);
    if (Number.isNaN(minute)) continue;
    const firsts = firstsOf(entry);
    const first = firsts.get(Math.round(minute)) ?? minute;
    isDense ||= first !== minute;
    firsts.set(Math.round(minute), Math.min(first, minute));
  }
  if (!isDense) return entries;
  const kept = entries.filter((entry) => {
    const minute = minuteOf(entry);
    return Number.isNaN(minute) || firstsOf(entry).get(Math.round(minute)) === minute;
  });
  return [...kept, { note: { kind: 'assumed', subject: THINNED } }];
}
