import type { Host } from '#platform';
import { workflows } from '#product';
import { createLogger, Telemetry } from '#telemetry';
import { code, table } from './table';

export interface Metric {
  readonly name: string;
  readonly help: string;
  readonly labelNames: readonly string[];
}

/** Every metric that a service can have, apart from Node's own. Nothing is sampled, so no log is needed. */
async function allMetrics(): Promise<Metric[]> {
  const telemetry = new Telemetry(createLogger({ level: 'silent', format: 'json' }));
  const host = { log: () => Promise.reject(new Error('no log')) } as unknown as Host;
  for (const workflow of workflows.all) await workflow.metrics?.(telemetry, host);
  return telemetry.registry.getMetricsAsArray() as unknown as Metric[];
}

export async function metricsPage(): Promise<string> {
  const rows = (await allMetrics()).map(({ name, labelNames, help }) => [code(name), labelNames.join(', '), help]);
  return [
    '# Metrics',
    "Every service answers `/metrics` with those that concern it, and with Node's usual ones. See [Monitoring](../monitoring.md).",
    table(['metric', 'labels', 'meaning'], rows),
  ].join('\n\n');
}
