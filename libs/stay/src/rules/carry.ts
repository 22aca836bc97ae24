import { type Catalogue, type Entry, hourOf, type Moment, thinned, variableIn, withoutRunning } from '#ehr/pure';
import { nextSetHour } from './course';
import type { Carried, Course, StayRecord } from './events';
import { entriesOf, recentlySeen } from './record';
import { packedUntil, timelineOf, withRequest, type StayState } from './state';

/** A stream is long once it has taken in this much, unless it would hand on far more than it took in. */
const LONG = { fragments: 1000, values: 50_000, shareOfCarried: 0.25 };
/** A monitor fills a stream in hours, and all of it is folded again after a restart. */
const MONITORED_FRAGMENTS = 240;
/** The latest hours with data stay open to corrections. They also keep a few wrong dates from emptying the window. */
const OPEN_POINTS = 6;
/** How much is kept of what has no time, and of each lasting variable's past. */
const KEPT = { untimed: 200, lasting: 20 };

export function isLong({ size: { fragments, values, carried }, record }: StayState): boolean {
  const most = record.packed.length > 0 ? MONITORED_FRAGMENTS : LONG.fragments;
  const isWorthIt = Math.max(values, fragments) >= carried * LONG.shareOfCarried;
  return isWorthIt && (fragments >= most || values >= LONG.values);
}

/** What a stream hands to the one that continues it: all that a window which is still open can read. */
export function carryOf(from: string, state: StayState): Carried {
  const { header, pins, heardTo } = state;
  // Values after the last hour that is followed get no survey, which would have packed them.
  const record = pins.settings.untilHour && heardTo ? packedUntil(state, heardTo) : state.record;
  const course = withRequest(state);
  const { catalogue, settings } = pins;
  const { originMs } = course;
  const { origin } = timelineOf(state);
  const hasMoved = origin !== undefined && header.admitted !== undefined && header.admitted.ms !== originMs;
  const setHour = header.admitted || !origin ? nextSetHour(course, settings) : Infinity;
  const settledTo = hasMoved ? course.settledTo : firstOpenHour(course, setHour, catalogue);
  const span = {
    from: settledTo > 0 && !hasMoved ? settledTo - catalogue.windowHours : -Infinity,
    // One window more tells how far the record went on, and allows for a corrected admission.
    to: (settings.untilHour ?? Infinity) + catalogue.windowHours,
  };
  const entries = stillRead(thinned(entriesOf(record), catalogue), span, origin, catalogue);
  const kept: StayRecord = {
    ...record,
    batches: [entries],
    packed: record.packed.filter(({ hour }) => hour >= span.from && hour <= span.to),
    seen: recentlySeen(record),
    assumedOrigin: record.assumedOrigin ?? (header.admitted || settledTo === 0 ? undefined : origin),
  };
  return { from, record: kept, course: { ...course, settledTo } };
}

function firstOpenHour(
  { points, settledTo, touchedFrom }: Course,
  setHour: number,
  { windowHours }: Catalogue,
): number {
  const waiting = points.find(({ due, hour }) => due ?? hour >= Math.max(touchedFrom ?? Infinity, settledTo));
  const hour = Math.floor(Math.min(points.at(-OPEN_POINTS)?.hour ?? 0, waiting?.hour ?? Infinity, setHour));
  return Math.max(settledTo, hour > windowHours ? hour : 0);
}

function stillRead(
  entries: readonly Entry[],
  { from, to }: { from: number; to: number },
  origin: Moment | undefined,
  catalogue: Catalogue,
): Entry[] {
  const kept = new Set<Entry>();
  const untimed = new Map<string, Entry>();
  const lasting = new Map<string, { entry: Entry; hour: number }[]>();
  for (const entry of entries) {
    const { variable, source, until, value, time } = entry;
    const hour = hourOf(entry, origin);
    if (hour === undefined) {
      if (value !== undefined && time && !time.dayOnly) kept.add(entry);
      else untimed.set(JSON.stringify(entry), entry);
    } else if (Math.max(hour, (until && hourOf(until, origin)) ?? hour) >= from) {
      if (hour <= to) kept.add(entry);
    } else if (variable && variableIn(catalogue, variable)?.lasts) {
      const series = `${withoutRunning(variable)}/${source}`;
      if (!lasting.get(series)?.push({ entry, hour })) lasting.set(series, [{ entry, hour }]);
    }
  }
  for (const past of lasting.values())
    for (const { entry } of past.sort((a, b) => a.hour - b.hour).slice(-KEPT.lasting)) kept.add(entry);
  for (const entry of [...untimed.values()].slice(-KEPT.untimed)) kept.add(entry);

  // What replaces or withdraws a value that is kept must be kept too, wherever it lies itself.
  const ids = new Set([...kept].flatMap(({ id }) => id ?? []));
  const orders = new Set([...kept].flatMap(({ orderedAs }) => orderedAs?.id ?? []));
  const amends = ({ id = '', orderedAs, status }: Entry): boolean =>
    status === undefined ? ids.has(id) : ids.has(id) || orders.has(orderedAs?.id ?? '');
  return entries.filter((entry) => kept.has(entry) || amends(entry));
}
