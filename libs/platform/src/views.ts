import {
  DELIBERATION_REVIEWED,
  dueAttempts,
  statusOf,
  type Deliberation,
  type Failure,
  type Opening,
  type Pinned,
  type RecordedEvent,
  type Review,
  type Status,
  type UsageTotals,
} from '#engine';
import type { ServerOutage, Standing } from '#event-log';

/** What every result has. A workflow adds its own fields. */
export interface Result extends Standing {
  readonly caseId: string;
  readonly deliberationId?: string;
  readonly status: Status | 'rejected' | 'archived';
  readonly error?: string;
  readonly delay?: ServerOutage;
  readonly [field: string]: unknown;
}

/** A deliberation as it stood after its last event here. */
export interface DeliberationView<State = unknown> {
  readonly id: string;
  readonly opening: Opening;
  readonly pinned: Pinned;
  readonly status: Status;
  readonly state: State;
  readonly usage: UsageTotals;
  readonly failure?: Failure;
  readonly reviews: readonly (Review & { readonly time: string })[];
  /** The requests that wait for a person, by step key. */
  readonly waitingOn: readonly { readonly step: string; readonly request: unknown }[];
  readonly events: readonly RecordedEvent[];
  /** How it stands today to its case's current result. It is no part of the events. */
  readonly standing?: Standing;
  /** The outage that it is waiting out today, which is no part of the events either. */
  readonly delay?: ServerOutage;
}

export function viewOf(deliberation: Deliberation, events: readonly RecordedEvent[]): DeliberationView {
  const { id, opening, pinned, state, usage, failure } = deliberation;
  const status = statusOf(deliberation);
  const reviews = events
    .filter(({ type }) => type === DELIBERATION_REVIEWED)
    .map(({ data, time }) => ({ ...(data as Review), time }));
  const waitingOn = (status === 'waiting' ? dueAttempts(deliberation) : []).map(({ step, request }) => ({
    step: step.key,
    request,
  }));
  return { id, opening, pinned, status, state, usage, failure, reviews, waitingOn, events };
}
