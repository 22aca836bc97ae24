import { type CaseRules, type Draft, HOUR_MS, recordedHours, roundHour } from '#ehr/pure';
import type { Assessment, Course, Point, StayData, Trigger } from './events';
import type { StaySettings } from './options';

export const NEW_COURSE: Course = {
  points: [],
  settledTo: 0,
  alarms: [],
  calls: [],
  sittings: [],
  hasResult: false,
  passedTo: 0,
  isRevised: false,
  isConcluded: false,
};

/** A lone moment this far after all the others is more likely a wrong date. Model-chosen and unreviewed. */
const DOUBTED_GAP_HOURS = 7 * 24;

/** The panel is not told of a time that has turned out to be wrong. */
const FORGOTTEN = { stood: undefined, previous: undefined };

/** The stay's time is that of its data, so a replay behaves like the real feed. */
export const clockOf = ({ points }: Course): number | undefined => points.at(-1)?.hour;

export const criticalAlarm = (variable: string, side: string): string => `critical/${variable}/${side}`;
export const supportAlarm = (variable: string): string => `support/${variable}`;

/** A transfer into the ICU, or a corrected admission time, moves every hour. */
function countedFrom(course: Course, originMs: number | undefined): Course {
  const { basis, points, settledTo } = course;
  if (originMs === course.originMs) return course;
  if (originMs === undefined || course.originMs === undefined) return { ...course, originMs };
  const by = (originMs - course.originMs) / HOUR_MS;
  const moved = (hour: number): number => roundHour(hour - by);
  const stands = basis && moved(basis.reached) >= 0;
  return {
    ...course,
    originMs,
    points: points.map((point) => ({ ...point, hour: moved(point.hour) })).filter(({ hour }) => hour >= 0),
    settledTo: settledTo && Math.max(0, Math.ceil(moved(settledTo))),
    basis: stands ? { ...basis, ...FORGOTTEN, hour: moved(basis.hour), reached: moved(basis.reached) } : undefined,
    alarms: course.alarms.filter(({ offAt }) => stands && offAt === undefined),
    passedTo: 0,
    touchedFrom: 0,
  };
}

/** Finds the hours that have data, with corrections and cancellations applied. */
export function survey(
  course: Course,
  draft: Draft,
  rules: CaseRules,
  untilHour = Infinity,
): StayData<'stay.surveyed'> {
  const { origin, hours } = recordedHours(draft, rules);
  const isDoubted = Number(hours.at(-1)) - Number(hours.at(-2)) > DOUBTED_GAP_HOURS;
  const doubtedHour = isDoubted ? hours.pop() : undefined;
  const originMs = draft.entries.some(({ time, hour }) => time && hour === undefined) ? origin?.ms : undefined;
  const { points, settledTo } = countedFrom(course, originMs);
  const followed = hours.filter((hour) => hour >= settledTo).map((hour) => Math.min(hour, untilHour));
  const lasts = new Set(followed.filter((hour, index) => Math.floor(hour) !== Math.floor(followed[index + 1] ?? NaN)));
  const known = new Set(points.map(({ hour }) => hour));
  return {
    originMs,
    added: [...lasts].filter((hour) => !known.has(hour)),
    gone: [...known].filter((hour) => hour >= settledTo && !lasts.has(hour)),
    doubtedHour,
  };
}

export function withSurvey(before: Course, { originMs, added, gone, doubtedHour }: StayData<'stay.surveyed'>): Course {
  const { touchedFrom = Infinity, basis, ...course } = countedFrom(before, originMs);
  const isTouched = ({ hour, due }: Point): boolean => !due && hour >= Math.max(touchedFrom, course.settledTo);
  const dropped = new Set(gone);
  const points = course.points
    .filter(({ hour }) => !dropped.has(hour))
    .map((point): Point => (isTouched(point) ? { ...point, due: 'changed' } : point))
    .concat(added.map((hour) => ({ hour, due: 'new' })))
    .sort((a, b) => a.hour - b.hour);
  const clock = points.at(-1)?.hour;
  if (clock === undefined) {
    const calls = course.calls.filter((call) => call === 'request');
    return { ...course, points, doubtedHour, calls, present: undefined, alarms: [], passedTo: 0 };
  }
  // Values that had moved the clock were cancelled.
  const isSetBack = basis !== undefined && basis.reached > clock;
  return {
    ...course,
    points,
    doubtedHour,
    basis: isSetBack ? { ...basis, ...FORGOTTEN, hour: clock, reached: clock } : basis,
    passedTo: Math.min(course.passedTo, clock),
    isRevised: course.isRevised || isSetBack || (basis !== undefined && touchedFrom <= basis.hour),
  };
}

const isRecentAt =
  (hour: number, { rearmHours }: StaySettings) =>
  ({ offAt }: { offAt?: number }): boolean =>
    offAt === undefined || (offAt <= hour && hour - offAt < rearmHours);

/** The alarms of an assessment that are new: neither on already, nor just gone off. */
export function raisedBy({ hour, alarms }: Assessment, course: Course, settings: StaySettings): string[] {
  const known = course.alarms.filter(isRecentAt(hour, settings));
  return alarms.filter((name) => !known.some((it) => it.name === name));
}

export function withAssessment(course: Course, assessment: Assessment, settings: StaySettings): Course {
  const { hour, risk, band, bedside } = assessment;
  const critical = bedside?.critical.map(({ variable }) => variable);
  const point: Point = { hour, risk, band, reliability: bedside?.reliability, critical, support: bedside?.support };
  const points = course.points.map((it) => (it.hour === hour ? point : it));
  if (hour !== clockOf(course)) return { ...course, points };

  // What goes without any time passing was a mistake, and must not silence the real thing.
  const isCorrection = hour <= (course.present?.hour ?? -1);
  const off = course.alarms
    .filter(({ name, offAt }) => !assessment.alarms.includes(name) && !(isCorrection && offAt === undefined))
    .map(({ name, offAt = hour }) => ({ name, offAt }));
  const raised = raisedBy(assessment, course, settings);
  const heeded: Trigger[] = [];
  if (settings.onCritical && raised.some((name) => name.startsWith('critical/'))) heeded.push('critical');
  if (settings.onSupport && raised.some((name) => name.startsWith('support/'))) heeded.push('support');
  return {
    ...course,
    points,
    present: assessment,
    alarms: [...assessment.alarms.map((name) => ({ name })), ...off.filter(isRecentAt(hour, settings))],
    calls: [...new Set([...course.calls, ...heeded])],
  };
}

/** The experts' last word at an hour, or before it. */
export function pointUntil({ points }: Course, hour: number): Point | undefined {
  return points.findLast((point) => point.hour <= hour && point.band);
}

/** The first set hour after `covered` that has values to deliberate on. */
export function nextSetHour({ points, basis, passedTo }: Course, { hours, everyHours }: StaySettings): number {
  const covered = Math.max(basis?.hour ?? 0, passedTo);
  const firstHour = Math.floor(points[0]?.hour ?? Infinity);
  const listed = Math.min(...hours.filter((hour) => hour > covered && hour >= firstHour));
  if (listed < Infinity || hours.length === 0 || everyHours === 0) return listed;
  const last = Math.max(...hours);
  const fresh = points.find(({ hour }) => hour > Math.max(covered, last));
  const due = last + everyHours * (Math.floor(Math.max(0, covered - last) / everyHours) + 1);
  // An hour that passed in silence is made up for as soon as the feed speaks again.
  return Math.max(due, fresh?.hour ?? Infinity);
}
