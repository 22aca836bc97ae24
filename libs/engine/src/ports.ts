import type { Pinned } from './events';
import type { EffectRequest, UsageTotals } from './workflow';

export interface EffectContext {
  readonly deliberationId: string;
  readonly workflow: string;
  readonly stage: string;
  readonly step: string;
  readonly attempt: number;
  /** Epoch milliseconds. Scarce slots go to the oldest deliberation. */
  readonly openedAt: number;
  readonly pinned: Pinned;
  /** What the deliberation has spent so far. */
  readonly usage: UsageTotals;
  /** Aborted when the process stops. Nothing is recorded for an aborted effect. */
  readonly signal: AbortSignal;
  /** Resolves once the outcome is in the journal, or never will be. Until then a crash repeats the effect. */
  readonly recorded?: Promise<void>;
}

/**
 * Performs one kind of request, and returns plain JSON. It waits out passing trouble itself: whatever
 * it throws is recorded as the step's failure, so the message must name the cause and no secret.
 */
export interface Port<Request extends EffectRequest = EffectRequest, Result = unknown> {
  perform(request: Request, context: EffectContext): Promise<Result>;
  /** For `verify --deep`: how a fresh result differs from the recorded one, if beyond tolerance. */
  compare?(recorded: Result, fresh: Result): string | undefined;
}
