import { type CaseRules, type Draft, firstWholeHour, HOUR_MS } from '#ehr/pure';
import { canonicalJson, Kept, type Pinned } from '#engine';
import { clockOf, NEW_COURSE, withAssessment, withSurvey } from './course';
import type { Course, Fragment, StayData, StayEvent, StayInput, StayRecord, StayStep, Task } from './events';
import { DUE, newsOf, URGENT } from './news';
import { openedFor, packed, type Timeline, unpacked } from './packing';
import { readPins, type StayPins } from './pins';
import { draftOf, EMPTY_RECORD, withFragment } from './record';
import { windowOf, type Windowed } from './window';

export interface StayState {
  readonly version: 2;
  readonly caseId: string;
  readonly pins: StayPins;
  readonly record: StayRecord;
  /** Who and where the patient is: the record without its values. */
  readonly header: Draft;
  readonly course: Course;
  /** The priority of what has come since the last survey, or 0. */
  readonly news: number;
  /** The latest hour of the last fragment that had one. */
  readonly heardTo?: number;
  /** That fragment came far sooner than a monitor would have sent it. */
  readonly isRushed?: boolean;
  /** A request has come since the last survey. */
  readonly isAsked: boolean;
  /** With the record as it stood when the task was planned, and its step, which each fragment asks for again. */
  readonly task?: Task & { readonly record: StayRecord; readonly step: Kept<StayStep> };
  readonly tasksDone: number;
  /** How many fragments there were at the last pause, and since when pauses have been cut short. */
  readonly pause: { readonly fragments: number; readonly since?: number };
  /** With the count of fragments at which it is not tried again. */
  readonly deferred?: { readonly cause: string; readonly fragments?: number };
  /** What this stream was opened with, and what it has taken in since. */
  readonly size: { readonly carried: number; readonly fragments: number; readonly values: number };
  readonly continuedFrom?: string;
  readonly isClosed: boolean;
  readonly continuedIn?: string;
}

export const caseRulesOf = ({ catalogue }: StayPins): CaseRules => ({ version: 2, catalogue });

export function windowAt({ caseId, pins, course, ...state }: StayState, hour: number, record = state.record): Windowed {
  const { untilHour } = pins.settings;
  return windowOf({ caseId, rules: caseRulesOf(pins), record, hour, clock: clockOf(course) ?? hour, untilHour });
}

export function start({ caseId, carried }: StayInput, pinned: Pinned): StayState {
  const pins = readPins(pinned);
  const { record = EMPTY_RECORD, course = NEW_COURSE } = carried ?? {};
  return {
    version: 2,
    caseId,
    pins,
    record,
    header: draftOf(caseId, record, caseRulesOf(pins)),
    // The pins may be new, so the present is assessed again.
    course: {
      ...course,
      points: course.points.map((it) => (it.hour === clockOf(course) ? { ...it, due: 'new' } : it)),
    },
    news: carried ? DUE : 0,
    isAsked: false,
    tasksDone: 0,
    pause: { fragments: 0 },
    size: { carried: record.batches.reduce((sum, { length }) => sum + length, 0), fragments: 0, values: 0 },
    continuedFrom: carried?.from,
    isClosed: false,
  };
}

export function evolve(state: StayState, event: StayEvent): StayState {
  const { course, record, task } = state;
  const done = { ...state, task: undefined, tasksDone: state.tasksDone + 1 };
  const worked = { ...done, deferred: undefined, pause: { fragments: state.pause.fragments } };
  switch (event.type) {
    case 'stay.fragment.received':
      return receive(state, event.data);
    case 'stay.closed':
      return { ...state, isClosed: true, task: undefined };
    case 'stay.continued':
      return { ...state, continuedIn: event.data.stayId };
    case 'stay.joined':
      return {
        ...state,
        record: { ...record, joinedTo: event.data.caseId },
        header: { ...state.header, state: 'cancelled' },
      };
    case 'stay.surveyed':
      return { ...done, ...surveyed(state, event.data), news: 0, isAsked: false };
    case 'stay.task.planned':
      return { ...state, task: { ...event.data, record, step: new Kept() } };
    case 'stay.paused':
      return { ...done, pause: { fragments: event.data.fragments, since: state.pause.since ?? task?.record.lastAt } };
    case 'stay.assessed':
      return { ...done, course: withAssessment(course, event.data, state.pins.settings) };
    case 'stay.deliberated': {
      const { deliberationId, trigger, ...basis } = event.data;
      const last = course.sittings.at(-1);
      // A request that is sent again gets the same deliberation.
      const isRepeat = last?.deliberationId === deliberationId && last.trigger === trigger;
      const sittings = isRepeat ? course.sittings : [...course.sittings, { deliberationId, hour: basis.hour, trigger }];
      return {
        ...worked,
        course: { ...answered(course, event.data), basis, sittings, hasResult: true },
      };
    }
    case 'stay.passed':
      return { ...worked, course: answered(course, event.data) };
    case 'stay.deferred': {
      // A task also gives way to news that came before it. That may be the discharge, after which nothing comes.
      const fragments = state.news >= DUE ? undefined : task?.record.fragments;
      return { ...worked, deferred: { cause: event.data.cause, fragments } };
    }
    case 'stay.withdrawn':
      return { ...worked, course: { ...course, basis: undefined, hasResult: false, isConcluded: false } };
  }
}

export function timelineOf({
  course: { originMs },
  record,
  pins,
}: Pick<StayState, 'course' | 'record' | 'pins'>): Timeline {
  const origin = originMs === undefined ? undefined : ({ ms: originMs, local: record.isLocal || undefined } as const);
  return { origin, catalogue: pins.catalogue };
}

/** The record with the hours packed that lie behind `clock`. A first value that stands for the admission stays in view. */
export function packedUntil(state: StayState, clock: number): StayRecord {
  const timeline = timelineOf(state);
  return packed(state.record, timeline.origin && !state.header.admitted ? 1 : -Infinity, clock, timeline);
}

function surveyed(state: StayState, found: StayData<'stay.surveyed'>): Pick<StayState, 'course' | 'record'> {
  const { originMs, touchedFrom = Infinity } = state.course;
  const course = withSurvey(withRequest(state), found);
  const hasMoved = course.originMs !== originMs;
  const record = hasMoved ? unpacked(state.record) : state.record;
  const clock = clockOf(course) ?? 0;
  const hasMore = hasMoved || Math.min(touchedFrom, firstWholeHour(clockOf(state.course) ?? 0)) < firstWholeHour(clock);
  return { course, record: hasMore ? packedUntil({ ...state, course, record }, clock) : record };
}

/** A request counts once the values that came before it are surveyed. */
export function withRequest({ course, isAsked }: StayState): Course {
  return isAsked ? { ...course, calls: [...new Set([...course.calls, 'request' as const])] } : course;
}

/** A deliberation of the present answers every reason that waited. A set hour leaves a request to be answered itself. */
function answered(course: Course, { hour, trigger }: StayData<'stay.passed'>): Course {
  const isPresent = hour >= (clockOf(course) ?? 0);
  return {
    ...course,
    calls: course.calls.filter((call) => !isPresent || (call === 'request' && trigger === 'hour')),
    passedTo: Math.max(course.passedTo, hour),
    isRevised: false,
    isConcluded: course.isConcluded || trigger === 'discharge',
  };
}

/** What the experts and the panel read of a header. */
const profileOf = ({ age, birthDate, sex, careUnit, admitted, baselineCreatinine, chronicDialysis }: Draft): string =>
  canonicalJson({ age, birthDate, sex, careUnit, admitted, baselineCreatinine, chronicDialysis });

function outrunsTheClock({ heardTo, isRushed, record }: StayState, { receivedAt }: Fragment, to?: number): boolean {
  if (to === undefined || heardTo === undefined || to === heardTo) return isRushed ?? false;
  return to < heardTo || (to - heardTo) * HOUR_MS > 2 * (receivedAt - (record.lastAt ?? 0));
}

function receive(state: StayState, fragment: Fragment): StayState {
  const { caseId, pins, course, size, heardTo } = state;
  const { draft } = fragment;
  const told = withFragment(state.record, fragment, caseRulesOf(pins));
  const timeline = timelineOf({ course, pins, record: told });
  const record = openedFor(told, draft.entries, timeline);
  const header = record.pieces === state.record.pieces ? state.header : draftOf(caseId, record, caseRulesOf(pins));
  const origin = header.admitted ?? timeline.origin;
  const news = newsOf(draft, { pins, course, record: state.record, heardTo, origin });
  const isReprofiled = header !== state.header && profileOf(header) !== profileOf(state.header);
  const hasMovedOn = header.state !== state.header.state;
  const isAsked = draft.deliberate === true && pins.settings.onRequest;
  const touchedFrom = Math.min(course.touchedFrom ?? Infinity, news.from ?? Infinity, isReprofiled ? 0 : Infinity);
  const isFollowed =
    touchedFrom <= (pins.settings.untilHour ?? Infinity) || clockOf(course) !== pins.settings.untilHour;
  return {
    ...state,
    record,
    header,
    course: {
      ...course,
      touchedFrom: touchedFrom === Infinity ? undefined : touchedFrom,
      isConcluded: course.isConcluded && !hasMovedOn && (news.to ?? 0) <= (clockOf(course) ?? 0),
    },
    news: Math.max(
      state.news,
      isFollowed ? news.priority : 0,
      isReprofiled || hasMovedOn ? DUE : 0,
      isAsked ? URGENT : 0,
    ),
    heardTo: news.to ?? heardTo,
    isRushed: outrunsTheClock(state, fragment, news.to),
    isAsked: state.isAsked || isAsked,
    size: { ...size, fragments: size.fragments + 1, values: size.values + draft.entries.length },
  };
}
