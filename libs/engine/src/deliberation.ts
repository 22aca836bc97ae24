import {
  DELIBERATION_FAILED,
  DELIBERATION_RETRIED,
  DELIBERATION_REVIEWED,
  EFFECT_RECORDED,
  type EffectRecord,
  type Failure,
  type Opening,
  type Pinned,
  type RecordedEvent,
  type Review,
} from './events';
import { Kept } from './kept';
import type { RefusedAttempt, Usage, UsageTotals, Workflow } from './workflow';

/** How far one step has got. */
export interface StepProgress {
  readonly attempts: number;
  /** Results refused since the allowance was last renewed. */
  readonly refused: number;
  readonly lastRefused?: RefusedAttempt<unknown>;
}

/** A stream, folded. Never changed: each event makes a new one. */
export interface Deliberation<State = unknown> {
  readonly id: string;
  readonly workflow: Workflow<State>;
  readonly opening: Opening;
  readonly pinned: Pinned;
  readonly openedAt: number;
  readonly sequence: number;
  readonly state: State;
  readonly usage: UsageTotals;
  readonly failure?: Failure;
  /** An override stands, whoever agrees afterwards. */
  readonly review?: Review['decision'];
  /** By step key, for each step that has recorded anything. */
  readonly progress: ReadonlyMap<string, StepProgress>;
  /** For `dueAttempts` alone. */
  readonly due: Kept<object>;
}

export const NO_USAGE: UsageTotals = { prompt: 0, completion: 0, cost: 0, calls: 0 };

export function openDeliberation<State>(
  id: string,
  workflow: Workflow<State>,
  first: RecordedEvent,
  pinned: Pinned,
): Deliberation<State> {
  const opening = first.data as Opening;
  return {
    id,
    workflow,
    opening,
    pinned,
    openedAt: Date.parse(first.time),
    sequence: first.sequence,
    state: workflow.start(opening.input, pinned),
    usage: NO_USAGE,
    progress: new Map(),
    due: new Kept(),
  };
}

export function applyEvent<State>(before: Deliberation<State>, event: RecordedEvent): Deliberation<State> {
  const after = { ...before, sequence: event.sequence, due: new Kept() };
  switch (event.type) {
    case EFFECT_RECORDED:
      return applyEffect(after, event.data as EffectRecord);
    case DELIBERATION_FAILED:
      return { ...after, failure: before.failure ?? (event.data as Failure) };
    case DELIBERATION_RETRIED:
      return { ...after, failure: undefined, progress: renewAllowance(before.progress) };
    case DELIBERATION_REVIEWED:
      return before.review === 'override' ? after : { ...after, review: (event.data as Review).decision };
    default:
      return { ...after, state: before.workflow.evolve(before.state, event) };
  }
}

export function applyEvents<State>(start: Deliberation<State>, events: readonly RecordedEvent[]): Deliberation<State> {
  return events.reduce(applyEvent, start);
}

/** The usage that a recorded effect adds to its deliberation, if any. */
export function usageOf(effect: Pick<EffectRecord, 'result' | 'reused'>): Usage | undefined {
  const usage = (effect.result as { usage?: Partial<Usage> } | null | undefined)?.usage;
  const isUsage = typeof usage?.prompt === 'number' && typeof usage.completion === 'number';
  return isUsage && !effect.reused ? (usage as Usage) : undefined;
}

export function addUsage(totals: UsageTotals, usage: Usage | undefined): UsageTotals {
  if (!usage) return totals;
  return {
    prompt: totals.prompt + usage.prompt,
    completion: totals.completion + usage.completion,
    cost: totals.cost + (usage.cost ?? 0),
    calls: totals.calls + 1,
  };
}

function applyEffect<State>(deliberation: Deliberation<State>, effect: EffectRecord): Deliberation<State> {
  const refused = deliberation.progress.get(effect.step)?.refused ?? 0;
  const progress: StepProgress =
    effect.rejected === undefined
      ? { attempts: effect.attempt, refused }
      : {
          attempts: effect.attempt,
          refused: refused + 1,
          lastRefused: { result: effect.result, reason: effect.rejected },
        };
  return {
    ...deliberation,
    usage: addUsage(deliberation.usage, usageOf(effect)),
    progress: new Map(deliberation.progress).set(effect.step, progress),
  };
}

function renewAllowance(progress: ReadonlyMap<string, StepProgress>): Map<string, StepProgress> {
  return new Map([...progress].map(([step, { attempts }]) => [step, { attempts, refused: 0 }]));
}
