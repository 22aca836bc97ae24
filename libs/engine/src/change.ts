import { canonicalJson } from './canonical-json';
import { applyEvents, type Deliberation } from './deliberation';
import { EFFECT_RECORDED, type NewEvent, type RecordedEvent } from './events';

/** An event with the exact text that is stored and hashed. */
export interface SerializedEvent extends RecordedEvent {
  readonly payload: string;
}

/** Events to append, and the deliberation once they are in. */
export interface Change {
  readonly events: readonly SerializedEvent[];
  readonly after: Deliberation;
}

/**
 * Its data is read back from the text, so that a live fold sees exactly what a replay will. An effect's need not be: its
 * result is in that form already, and its request is never folded.
 */
export function serializeEvent(event: NewEvent, sequence: number, time: string, key: string | null): SerializedEvent {
  const payload = canonicalJson(event.data);
  const data: unknown = event.type === EFFECT_RECORDED ? event.data : JSON.parse(payload);
  return { type: event.type, data, payload, sequence, time, key };
}

/** Places events after the deliberation's last. The first of them gets `key`. */
export function changeWith(
  before: Deliberation,
  events: readonly NewEvent[],
  time: string,
  key: string | null = null,
): Change {
  const placed = events.map((event, index) =>
    serializeEvent(event, before.sequence + index + 1, time, index === 0 ? key : null),
  );
  return { events: placed, after: applyEvents(before, placed) };
}
