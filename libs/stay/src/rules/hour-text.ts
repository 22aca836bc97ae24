// A monitor's values of one hour as a short text. A value's id, order and time of issue are not kept.
import { type Entry, groupBy, HOUR_MS, roundHour } from '#ehr/pure';
import { canonicalJson } from '#engine';

type Shared = Pick<Entry, 'variable' | 'source' | 'status' | 'note'> & { isTimed?: true; local?: true };

type Run = [
  shared: Shared,
  /** The first value's time in milliseconds, and the steps to the next: one, if all are alike. */
  start: number,
  steps: number[],
  /** Each distinct value, and for each that was sent a character that gives its place among them. */
  levels: number[],
  places: string,
  /** The indexes of those that a later window reads. */
  read: number[],
];

const FIRST_PLACE = 'A'.charCodeAt(0);
/** Of one sign in one hour. A character can name far more places. */
export const MOST_VALUES = 10_000;

/** Most hours stand for a whole second, and then their steps are alike. */
function millisecondsOf({ hour, time }: Entry): number {
  if (hour === undefined) return time!.ms;
  const second = Math.round(hour * 3600);
  return roundHour(second / 3600) === roundHour(hour) ? second * 1000 : Math.round(roundHour(hour) * HOUR_MS);
}

const sharedBy = ({ variable, source, status, note, hour, time }: Entry): Shared => ({
  ...{ variable, source, status, note },
  ...(hour === undefined && { isTimed: true, local: time?.local }),
});

export function encode(sent: readonly Entry[], read: ReadonlySet<Entry> = new Set()): string {
  const runs = groupBy(sent, (entry) => JSON.stringify(sharedBy(entry))).map((run): Run => {
    const times = run.map(millisecondsOf);
    const steps = times.slice(1).map((ms, index) => ms - times[index]!);
    const isRegular = steps.every((step) => step === steps[0]);
    const levels = [...new Set(run.map(({ value }) => value!))];
    const places = String.fromCharCode(...run.map(({ value }) => FIRST_PLACE + levels.indexOf(value!)));
    const indexes = run.flatMap((entry, index) => (read.has(entry) ? index : []));
    return [sharedBy(run[0]!), times[0]!, isRegular ? steps.slice(0, 1) : steps, levels, places, indexes];
  });
  return canonicalJson(runs);
}

/** Adds the values to `entries`: all that were sent, or those that a later window reads. */
export function decode(text: string, which: 'sent' | 'read', entries: Entry[] = []): Entry[] {
  for (const [shared, start, steps, levels, places, read] of JSON.parse(text) as Run[]) {
    const { variable, source, status, note, isTimed, local } = shared;
    for (let index = 0, next = 0, ms = start; index < places.length; ms += steps[index++] ?? steps[0] ?? 0) {
      if (which === 'read' && index !== read[next]) continue;
      next += 1;
      const value = levels[places.charCodeAt(index) - FIRST_PLACE];
      const [hour, time] = isTimed ? [undefined, { ms, local }] : [ms / HOUR_MS];
      entries.push({ variable, value, hour, time, source, status, note });
    }
  }
  return entries;
}
