import { digestOf } from './canonical-json';
import type { Deliberation } from './deliberation';
import { messageOf } from './errors';
import type { EffectRecord } from './events';
import type { Kept } from './kept';
import { PERSON, type EffectRequest, type EffectStep, type Step } from './workflow';

export type Status = 'running' | 'waiting' | 'completed' | 'failed' | 'erased';

/** Stands in for a request that the workflow could not build, so that the fault is recorded like any other. */
export const UNBUILDABLE = 'unbuildable';

export interface UnbuildableRequest extends EffectRequest {
  readonly kind: typeof UNBUILDABLE;
  readonly cause: string;
}

/** The key under which an effect's outcome is recorded. */
export const attemptKey = (step: string, attempt: number): string => `${step}/try${attempt}`;

/** The next try at a due step. */
export class Attempt {
  readonly number: number;
  private built?: { request: EffectRequest | undefined };

  constructor(
    readonly step: Step,
    private readonly deliberation: Deliberation,
  ) {
    this.number = (deliberation.progress.get(step.key)?.attempts ?? 0) + 1;
  }

  get key(): string {
    return attemptKey(this.step.key, this.number);
  }

  /** Undefined for a pure step. Built on first use, because rendering a prompt is the costly part of a step. */
  get request(): EffectRequest | undefined {
    this.built ??= { request: this.build() };
    return this.built.request;
  }

  /** Undefined for a pure step. */
  get kind(): string | undefined {
    return (this.step as EffectStep).kind ?? this.request?.kind;
  }

  get awaitsPerson(): boolean {
    return this.kind === PERSON;
  }

  private build(): EffectRequest | undefined {
    const refused = this.deliberation.progress.get(this.step.key)?.lastRefused;
    try {
      return (refused && (this.step as EffectStep).amend?.(refused)) ?? this.step.request;
    } catch (error) {
      const request: UnbuildableRequest = { kind: UNBUILDABLE, cause: messageOf(error) };
      return request;
    }
  }
}

/** What the workflow would do next, whether or not the deliberation has failed. */
export function dueAttempts(deliberation: Deliberation): readonly Attempt[] {
  const due = deliberation.due as Kept<readonly Attempt[]>;
  return due.once(() => dueSteps(deliberation).map((step) => new Attempt(step, deliberation)));
}

export function findAttempt(deliberation: Deliberation, stepKey: string): Attempt | undefined {
  return dueAttempts(deliberation).find((attempt) => attempt.step.key === stepKey);
}

/** The stages that have work to do. */
export function dueStages(deliberation: Deliberation): string[] {
  if (deliberation.failure) return [];
  const stages: string[] = [];
  for (const attempt of dueAttempts(deliberation)) {
    if (!stages.includes(attempt.step.stage) && !attempt.awaitsPerson) stages.push(attempt.step.stage);
  }
  return stages;
}

export function statusOf(deliberation: Deliberation): Status {
  if (deliberation.failure) return 'failed';
  if (dueAttempts(deliberation).length === 0) return 'completed';
  return dueStages(deliberation).length > 0 ? 'running' : 'waiting';
}

/** A request as the log keeps it. */
export function recordedForm(request: EffectRequest): EffectRecord['request'] {
  if (request.attachment === undefined) return { ...request };
  return { ...request, attachment: digestOf(request.attachment) };
}

/** A workflow that throws fails its own deliberation, and not the service that runs it. */
function dueSteps({ workflow, state }: Deliberation): readonly Step[] {
  try {
    return workflow.next(state);
  } catch (error) {
    const decide = (): never => {
      throw error;
    };
    return [{ key: 'next', stage: Object.keys(workflow.stages)[0] ?? workflow.name, decide }];
  }
}
