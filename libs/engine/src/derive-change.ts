import { recordedForm, type Attempt } from './attempts';
import { canonicalJson } from './canonical-json';
import { changeWith, type Change } from './change';
import { addUsage, usageOf, type Deliberation } from './deliberation';
import { messageOf } from './errors';
import { DELIBERATION_FAILED, EFFECT_RECORDED, type EffectRecord, type Failure, type NewEvent } from './events';
import type { EffectRequest, EffectStep, PureStep, StepContext, StepFailure } from './workflow';

/** What came of a request: from a port, from a fork's parent, or from the log being verified. */
export type Outcome = Pick<EffectRecord, 'result' | 'error' | 'reused'>;

/** Brings a fresh result into the form in which the log will give it back. */
export function outcomeOf(result: unknown): Outcome {
  return { result: JSON.parse(canonicalJson(result)) };
}

/** The events that follow from an attempt. Run, verify and fork all derive them here. */
export function deriveChange(before: Deliberation, attempt: Attempt, outcome: Outcome, time: string): Change {
  const { request } = attempt;
  return request ? effectChange(before, attempt, request, outcome, time) : pureChange(before, attempt, time);
}

function pureChange(before: Deliberation, attempt: Attempt, time: string): Change {
  const step = attempt.step as PureStep;
  try {
    const events = step.decide(undefined, { deliberationId: before.id, usage: before.usage });
    return requireProgress(changeWith(before, events, time, step.key), attempt);
  } catch (error) {
    return changeWith(before, [failed(attempt, messageOf(error))], time, `${step.key}/failed@${before.sequence}`);
  }
}

function effectChange(
  before: Deliberation,
  attempt: Attempt,
  request: EffectRequest,
  outcome: Outcome,
  time: string,
): Change {
  const step = attempt.step as EffectStep;
  const context: StepContext = { deliberationId: before.id, usage: addUsage(before.usage, usageOf(outcome)) };
  const record = (following: readonly NewEvent[], rejected?: string): Change => {
    const { result, error, reused } = outcome;
    const data: EffectRecord = {
      attempt: attempt.number,
      ...(error !== undefined && { error }),
      ...(rejected !== undefined && { rejected }),
      request: recordedForm(request),
      ...(result !== undefined && { result }),
      ...(reused !== undefined && { reused }),
      stage: step.stage,
      step: step.key,
    };
    return changeWith(before, [{ type: EFFECT_RECORDED, data }, ...following], time, attempt.key);
  };
  const giveUp = (failure: StepFailure, rejected?: string): Change => {
    const events = step.fallback?.(failure, context);
    if (events) return requireProgress(record(events, rejected), attempt);
    return record([failed(attempt, failure.cause)], rejected);
  };

  try {
    if (outcome.error !== undefined) return giveUp({ kind: 'unavailable', cause: outcome.error });
    const decision = step.decide(outcome.result, context);
    if (!('rejected' in decision)) return requireProgress(record(decision), attempt);
    const refused = (before.progress.get(step.key)?.refused ?? 0) + 1;
    if (refused < (step.maxAttempts ?? 1)) return record([], decision.rejected);
    const cause = `no usable answer in ${refused} ${refused === 1 ? 'attempt' : 'attempts'}: ${decision.rejected}`;
    return giveUp({ kind: 'rejected', cause }, decision.rejected);
  } catch (error) {
    return record([failed(attempt, messageOf(error))]);
  }
}

/** A step that wrote nothing of its own would be due for ever, and be paid for each time. */
function requireProgress(change: Change, attempt: Attempt): Change {
  if (change.events.every((event) => event.type === EFFECT_RECORDED)) {
    throw new Error(`step ${attempt.step.key} wrote no event`);
  }
  return change;
}

function failed({ step }: Attempt, cause: string): NewEvent<typeof DELIBERATION_FAILED, Failure> {
  return { type: DELIBERATION_FAILED, data: { step: step.key, stage: step.stage, cause } };
}
