import { HOUR_MS } from '#ehr/pure';
import { clockOf, nextSetHour, pointUntil } from './course';
import type { Course, Point, Task, Trigger } from './events';
import { DUE, URGENT } from './news';
import type { StaySettings } from './options';
import type { StayState } from './state';

export type Plan = Task | { readonly kind: 'survey' };

const SURVEY: Plan = { kind: 'survey' };
/** A feed that never pauses must not put work off for more than this many pauses' time. */
const MOST_PAUSES = 30;

/** What a stay needs next, if anything. */
export function plan(state: StayState): Plan | undefined {
  const { course, header, news, isClosed } = state;
  if (isClosed) return undefined;
  const clock = clockOf(course);
  if (header.state !== 'cancelled' && clock !== undefined) return new Planner(state, clock).next();
  if (news > 0 && header.state !== 'cancelled') return SURVEY;
  const last = course.sittings.at(-1);
  return last && course.hasResult && !isDeferred(state)
    ? { kind: 'withdraw', deliberationId: last.deliberationId }
    : undefined;
}

/** What could not be done is tried again once another fragment has come, and has been looked at. */
const isDeferred = ({ deferred, record, news }: StayState): boolean =>
  deferred !== undefined && (deferred.fragments === record.fragments || news >= DUE);

class Planner {
  private readonly course: Course;
  private readonly settings: StaySettings;
  /** Until the admission is known, the hours may still move. */
  private readonly isPlaced: boolean;

  constructor(
    private readonly state: StayState,
    private readonly clock: number,
  ) {
    this.course = state.course;
    this.settings = state.pins.settings;
    this.isPlaced = state.course.originMs === undefined || state.header.admitted !== undefined;
  }

  next(): Plan | undefined {
    const { points, present } = this.course;
    const { news } = this.state;
    const assess = (point: Point | undefined): Plan | undefined => point && { kind: 'assess', hour: point.hour };
    if (points.at(-1)?.due || present?.hour !== this.clock) return assess(points.at(-1));
    return (
      this.sitting(() => this.atOnce()) ??
      (news === URGENT ? SURVEY : undefined) ??
      assess(points.findLast(({ due }) => due === 'new')) ??
      (news === DUE ? SURVEY : undefined) ??
      // A bedside monitor's next quarter of an hour will come. A replay's may not.
      (news > 0 && this.state.isRushed && this.isPlayedIn() ? this.afterPause(SURVEY) : undefined) ??
      this.afterPause(this.sitting(() => this.onEnd() ?? this.onLateData())) ??
      this.afterPause(assess(points.findLast(({ due }) => due))) ??
      this.sitting(() => this.onBandChange())
    );
  }

  private sitting(reason: () => readonly [Trigger, number] | undefined): Plan | undefined {
    const [trigger, hour = 0] = (isDeferred(this.state) ? undefined : reason()) ?? [];
    return trigger && { kind: 'deliberate', trigger, hour };
  }

  /** Set hours come in their order, so that the last deliberation is always the latest. */
  private atOnce(): [Trigger, number] | undefined {
    const { calls, basis } = this.course;
    const setHour = this.isPlaced ? nextSetHour(this.course, this.settings) : Infinity;
    const alarm = calls.find((call) => call !== 'request');
    if (setHour < this.clock || (setHour === this.clock && !alarm)) return ['hour', setHour];
    const call = calls.includes('request') ? 'request' : alarm;
    return call && [call, Math.max(this.clock, basis?.hour ?? 0)];
  }

  /** An export that is played in ends just short of its window, and nothing will come to pass it. */
  private onEnd(): [Trigger, number] | undefined {
    const { basis, isConcluded, passedTo } = this.course;
    const { windowHours } = this.state.pins.catalogue;
    const covered = basis?.hour ?? 0;
    if (!this.isPlaced) return undefined;
    if (this.state.header.state === 'discharged') {
      const end = this.settings.untilHour === windowHours ? windowHours : this.clock;
      return isConcluded || (basis && covered >= end) ? undefined : ['discharge', end];
    }
    const isJustShort = this.clock > windowHours - 1 && Math.max(this.clock, covered, passedTo) < windowHours;
    return isJustShort && this.isPlayedIn() && this.settings.hours.includes(windowHours)
      ? ['hour', windowHours]
      : undefined;
  }

  private onLateData(): [Trigger, number] | undefined {
    const { basis, isRevised, settledTo } = this.course;
    if (!basis || !isRevised) return undefined;
    // Laboratories are always late. If each revision took in the newest hours too, revisions would never end.
    const catchesUp =
      this.isPlayedIn() || basis.hour < settledTo || this.clock - basis.hour >= this.settings.leastIntervalHours;
    return ['revision', catchesUp ? Math.max(this.clock, basis.hour) : basis.hour];
  }

  private onBandChange(): [Trigger, number] | undefined {
    const { onBandChange, leastIntervalHours, bandLastsHours } = this.settings;
    const { basis, points, passedTo } = this.course;
    const covered = basis?.hour ?? 0;
    if (!onBandChange || !this.isPlaced || this.clock <= Math.max(covered, passedTo)) return undefined;
    if (this.clock - covered < leastIntervalHours) return undefined;
    const since = basis?.hour ?? leastIntervalHours;
    const rankOf = (band?: string): number => this.state.pins.bundle.bands.findIndex(({ name }) => name === band);
    const known = rankOf(basis?.band ?? pointUntil(this.course, since)?.band ?? points.find(({ band }) => band)?.band);
    const sideOf = (point?: Point): number => (point?.band ? Math.sign(rankOf(point.band) - known) : 0);
    const side = sideOf(points.at(-1));
    const left = points[points.findLastIndex((point) => sideOf(point) !== side || point.hour <= covered) + 1];
    return side !== 0 && left && this.clock - left.hour >= bandLastsHours ? ['band', this.clock] : undefined;
  }

  /** The whole record arrived within an hour, so it is a replay or a backlog, and not a bedside feed. */
  private isPlayedIn(): boolean {
    const { firstAt = 0, lastAt = 0 } = this.state.record;
    return lastAt - firstAt < HOUR_MS;
  }

  /** Late values come in bursts, and a burst should cost one deliberation. */
  private afterPause(planned: Plan | undefined): Plan | undefined {
    const { pause, record } = this.state;
    const { lastAt = 0 } = record;
    const quietMs = this.settings.quietSeconds * 1000;
    const hasPaused = pause.fragments === record.fragments || lastAt - (pause.since ?? lastAt) >= MOST_PAUSES * quietMs;
    return !planned || hasPaused ? planned : { kind: 'wait', until: lastAt + quietMs };
  }
}
