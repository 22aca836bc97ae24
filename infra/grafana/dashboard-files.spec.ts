import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packageFile } from '#platform/package-files';
import { workflows } from '#product';
import { createLogger, Telemetry } from '#telemetry';
import { dashboardFiles } from './dashboard-files';

const read = (path) => readFileSync(packageFile(path), 'utf8');
const rules = parse(read('infra/prometheus/prometheus.yml')).rule_files.map((file) => read(`infra/prometheus/${file}`));
const metricsIn = (text) =>
  new Set(text.match(/\b(consilium|gen_ai_client)_\w+/g).map((name) => name.replace(/_(bucket|sum|count)$/, '')));

it.each(dashboardFiles())('%s is what `npm run dashboards` writes', (path, json) => {
  expect(read(path)).toBe(json);
});

it('has dashboards and alerts use only metrics that exist', async () => {
  const telemetry = new Telemetry(createLogger({ level: 'silent', format: 'json' }));
  for (const workflow of workflows.all)
    await workflow.metrics?.(telemetry, { log: () => Promise.reject(new Error('no log')) });
  const defined = metricsIn(await telemetry.scrape());
  const queries = [...dashboardFiles().map(([, json]) => json), ...rules];
  expect([...metricsIn(queries.join())].filter((name) => !defined.has(name))).toEqual([]);
});

it('has the manual list every alert', () => {
  const alertsIn = (text) => new Set(text.match(/\bConsilium[A-Z]\w+/g));
  expect(alertsIn(read('docs/monitoring.md'))).toEqual(alertsIn(rules.join()));
});
