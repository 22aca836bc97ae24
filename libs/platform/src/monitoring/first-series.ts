import { FAILURE_KINDS, providersOf } from '#llm/pure';
import type { Telemetry } from '#telemetry';
import type { Host } from '../host';

/** Starts at zero the counters that alerts read, since `increase` cannot see the event that creates a series. */
export function startSeries(
  { flow, model }: Telemetry,
  { workflows, settings }: Pick<Host, 'workflows' | 'settings'>,
): void {
  for (const workflow of workflows.deliberatingNames) {
    flow.received({ workflow }, 0);
    flow.completed({ workflow }, 0);
    for (const stage of Object.keys(workflows.current(workflow).stages)) flow.failed({ workflow, stage }, 0);
  }
  for (const provider of providersOf(settings.llm).keys()) {
    for (const cause of FAILURE_KINDS) model.failures({ provider, cause }, 0);
  }
}
