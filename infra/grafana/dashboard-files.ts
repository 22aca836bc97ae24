import { feed } from './feed';
import { quality } from './quality';
import { render } from './render';
import { throughput } from './throughput';
import { tokensAndCost } from './tokens';

/** Each dashboard's JSON, by its path from the repository's root. */
export function dashboardFiles(): [path: string, json: string][] {
  return [feed, throughput, tokensAndCost, quality].map((dashboard) => [
    `infra/grafana/dashboards/${dashboard.uid}.json`,
    render(dashboard),
  ]);
}
