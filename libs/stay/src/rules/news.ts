import { type Draft, type Entry, hourOf, isMonitored, type Moment, variableIn } from '#ehr/pure';
import { clockOf, criticalAlarm, nextSetHour } from './course';
import type { Course, StayRecord } from './events';
import type { StayPins } from './pins';

/** How soon a fragment needs an assessment: with the next one, when nothing older waits, or before all else. */
export const [ROUTINE, DUE, URGENT] = [1, 2, 3];

/** A monitor that sends every minute must not cost an assessment every minute. */
const ASSESSMENTS_AN_HOUR = 4;
/** Vital signs that follow one another this closely come from a monitor. */
const MONITOR_GAP_HOURS = 2 / 60;

/** A quarter begins with the last minute of the one before, so that one assessment is also its hour's last point. */
const quarterOf = (hour: number): number => Math.floor((hour + 1.01 / 60) * ASSESSMENTS_AN_HOUR);

interface Listener {
  readonly pins: StayPins;
  readonly course: Course;
  readonly record: StayRecord;
  readonly origin: Moment | undefined;
  /** The latest hour of the fragment before. */
  readonly heardTo: number | undefined;
}

export interface News {
  readonly priority: number;
  /** The earliest and the latest hour that it bears on. */
  readonly from?: number;
  readonly to?: number;
}

/** Whether a value could raise or end an alarm. */
function isAlarming({ variable = '', value }: Entry, { pins, course }: Listener): boolean {
  const found = variableIn(pins.catalogue, variable);
  if (found?.lasts && found.kind !== 'body') return true;
  const { below, above } = pins.assessing.critical[variable] ?? {};
  const isOn = (side: string): boolean => course.present?.alarms.includes(criticalAlarm(variable, side)) ?? false;
  if (value === undefined) return false;
  return value < (below ?? -Infinity) !== isOn('low') || value > (above ?? Infinity) !== isOn('high');
}

/** The earlier values that an amendment may reach, whose times it need not repeat. */
function amendedBy(entries: readonly Entry[], { batches }: StayRecord): Entry[] {
  const amendments = entries.filter(({ status }) => status === 'corrected' || status === 'withdrawn');
  const ids = new Set(amendments.flatMap(({ id, orderedAs }) => id ?? orderedAs?.id ?? []));
  if (ids.size === 0) return [];
  return batches.flatMap((batch) =>
    batch.filter(({ id, orderedAs }) => ids.has(id ?? '') || ids.has(orderedAs?.id ?? '')),
  );
}

/** Weighs a fragment's values without reading the window. `record` does not hold them yet. */
export function newsOf({ entries }: Draft, listener: Listener): News {
  const { pins, course, record, origin, heardTo } = listener;
  const told = entries.filter(({ variable, value, status }) => status ?? (variable && value !== undefined));
  if (told.length === 0) return { priority: 0 };
  let [from, to] = [Infinity, 0];
  for (const entry of [...told, ...amendedBy(told, record)]) {
    const hour = hourOf(entry, origin) ?? (entry.orderedAs?.ms === undefined && origin ? undefined : 0);
    if (hour === undefined) continue;
    from = Math.min(from, Math.max(0, hour));
    to = Math.max(to, hour);
  }
  if (from === Infinity) return { priority: DUE };
  const clock = clockOf(course) ?? NaN;
  const nextHour = nextSetHour(course, pins.settings);
  const isRoutine =
    told.every((entry) => isMonitored(entry, pins.catalogue)) &&
    [from, to].every((hour) => Math.abs(hour - (heardTo ?? NaN)) <= MONITOR_GAP_HOURS) &&
    quarterOf(to) <= quarterOf(clock) &&
    !(to >= nextHour && clock < nextHour);
  const isUrgent = told.some((entry) => isAlarming(entry, listener));
  return { priority: isUrgent ? URGENT : isRoutine ? ROUTINE : DUE, from, to };
}
