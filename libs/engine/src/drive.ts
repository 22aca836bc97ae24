import { dueAttempts, findAttempt, type Attempt } from './attempts';
import type { Change } from './change';
import type { Deliberation } from './deliberation';
import { deriveChange, type Outcome } from './derive-change';
import type { OutcomeSource } from './perform';

/** Where a driven deliberation's events go. */
export interface Journal {
  /** False when the stream has moved on since `before`. */
  append(before: Deliberation, change: Change): Promise<boolean>;
  /** Folds in what others have appended. Undefined once the stream is erased. */
  catchUp(deliberation: Deliberation): Promise<Deliberation | undefined>;
}

export interface DriveOptions {
  readonly journal: Journal;
  readonly outcomes: OutcomeSource;
  /** Only this stage's steps are run. Default: all. */
  readonly stage?: string;
  /** Other stages whose pure steps are taken along. Those need no claim, since a step that loses a race cost nothing. */
  readonly neighbours?: readonly string[];
  /** Once aborted, no effect is started, but those in flight are still recorded. */
  readonly draining?: AbortSignal;
}

interface Finished {
  readonly attempt: Attempt;
  readonly outcome: Outcome;
}

/** A workflow whose pure steps never end must not hold the event loop. */
const MAX_EVENTS_PER_APPEND = 1000;

/** Runs due steps, independent ones at once, until none is left. The caller must hold the stage's claim. */
export async function drive(start: Deliberation, options: DriveOptions): Promise<Deliberation | undefined> {
  const started = new Map<string, () => void>();
  try {
    return await runSteps(start, options, started);
  } finally {
    for (const settle of started.values()) settle();
  }
}

/** `started` has the key of each effect, with what resolves its `recorded`. */
async function runSteps(
  start: Deliberation,
  { journal, outcomes, stage, neighbours = [], draining }: DriveOptions,
  started: Map<string, () => void>,
): Promise<Deliberation | undefined> {
  const isOursToStart = (attempt: Attempt): boolean =>
    (stage === undefined || attempt.step.stage === stage) && !started.has(attempt.key);
  const isOursToDecide = (attempt: Attempt): boolean =>
    (isOursToStart(attempt) || neighbours.includes(attempt.step.stage)) && !attempt.kind;
  const inFlight = new Set<Promise<void>>();
  const finished: Finished[] = [];
  let current = start;

  for (;;) {
    const written = finished.length;
    const change = readyChange(current, finished, isOursToDecide);
    if (change.events.length > 0 && !(await journal.append(current, change))) {
      const caughtUp = await journal.catchUp(current);
      if (!caughtUp) return undefined;
      current = caughtUp;
      continue;
    }
    current = change.after;
    for (const { attempt } of finished.splice(0, written)) started.get(attempt.key)?.();

    for (const attempt of current.failure || draining?.aborted ? [] : dueAttempts(current)) {
      if (!isOursToStart(attempt) || !attempt.kind || attempt.awaitsPerson) continue;
      const recorded = new Promise<void>((resolve) => started.set(attempt.key, resolve));
      const flight = outcomes(current, attempt, recorded).then((outcome) => {
        inFlight.delete(flight);
        if (outcome) finished.push({ attempt, outcome });
      });
      // The race below reports a failure; this keeps one that comes during an append from going unhandled.
      flight.catch(() => undefined);
      inFlight.add(flight);
    }
    if (finished.length > 0 || change.events.length >= MAX_EVENTS_PER_APPEND) continue;
    if (inFlight.size === 0) return current;
    await Promise.race(inFlight);
  }
}

/** One change for all that can be written now: finished effects, and the pure steps that follow. */
function readyChange(
  before: Deliberation,
  finished: readonly Finished[],
  isOursToDecide: (attempt: Attempt) => boolean,
): Change {
  const time = new Date().toISOString();
  let change: Change = { events: [], after: before };
  const add = (attempt: Attempt, outcome: Outcome): void => {
    const next = deriveChange(change.after, attempt, outcome, time);
    change = { events: [...change.events, ...next.events], after: next.after };
  };

  for (const { attempt, outcome } of finished) {
    // The step is taken from the present state, as verify will take it. It is gone if someone else recorded it.
    const stillDue = findAttempt(change.after, attempt.step.key);
    if (stillDue?.key === attempt.key) add(stillDue, outcome);
  }
  while (!change.after.failure && change.events.length < MAX_EVENTS_PER_APPEND) {
    const pure = dueAttempts(change.after).find(isOursToDecide);
    if (!pure) break;
    add(pure, {});
  }
  return change;
}
