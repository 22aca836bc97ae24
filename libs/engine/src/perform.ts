import { UNBUILDABLE, type Attempt, type UnbuildableRequest } from './attempts';
import type { Deliberation } from './deliberation';
import { outcomeOf, type Outcome } from './derive-change';
import { messageOf } from './errors';
import type { EffectContext, Port } from './ports';
import type { EffectRequest } from './workflow';

/** Where a deliberation's results come from. Undefined: stopped before an outcome, so nothing is recorded. */
export type OutcomeSource = (
  deliberation: Deliberation,
  attempt: Attempt,
  recorded?: Promise<void>,
) => Promise<Outcome | undefined>;

export type PortFinder = (kind: string) => Port | undefined | Promise<Port | undefined>;

export function effectContext(deliberation: Deliberation, attempt: Attempt, signal: AbortSignal): EffectContext {
  const { id, workflow, openedAt, pinned, usage } = deliberation;
  const { stage, key } = attempt.step;
  return {
    deliberationId: id,
    workflow: workflow.name,
    stage,
    step: key,
    attempt: attempt.number,
    openedAt,
    pinned,
    usage,
    signal,
  };
}

/** Gets results by really doing what is asked. */
export function performWith(findPort: PortFinder, signal: AbortSignal): OutcomeSource {
  return async (deliberation, attempt, recorded) => {
    const request = attempt.request as EffectRequest;
    if (request.kind === UNBUILDABLE) return { error: (request as UnbuildableRequest).cause };
    try {
      const port = await findPort(request.kind);
      if (!port) return { error: `this service cannot perform '${request.kind}' requests` };
      return outcomeOf(await port.perform(request, { ...effectContext(deliberation, attempt, signal), recorded }));
    } catch (error) {
      return signal.aborted ? undefined : { error: messageOf(error) };
    }
  };
}
