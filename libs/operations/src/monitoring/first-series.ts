import { FAILURE_KINDS, providersOf } from '#llm/pure';
import type { Telemetry } from '#telemetry';
import type { Platform } from '../platform';

/** Starts at zero the counters that alerts read, since `increase` cannot see the event that creates a series. */
export function startSeries({ flow, model }: Telemetry, platform: Platform): void {
  for (const workflow of platform.workflows.names) {
    flow.received({ workflow }, 0);
    flow.completed({ workflow }, 0);
    for (const stage of Object.keys(platform.workflows.current(workflow).stages)) flow.failed({ workflow, stage }, 0);
  }
  for (const provider of providersOf(platform.settings.llm).keys()) {
    for (const cause of FAILURE_KINDS) model.failures({ provider, cause }, 0);
  }
}
