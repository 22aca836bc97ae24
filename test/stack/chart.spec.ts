// What the chart renders. `npm run test:cluster` also installs it, and runs what it renders.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { serviceLayouts } from '#platform/bus/layout';
import { declaredConnections } from '#platform/runtime/connections';
import { workflows } from '#product';
import { EVERY_SERVICE, runHelm } from '#test/chart';
import { projectRoot } from '#test/project-root';

async function render(values: object): Promise<(kind: string) => any[]> {
  const text = await runHelm('template', values, ['--api-versions', 'monitoring.coreos.com/v1']);
  const objects = parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
  return (kind) => objects.filter((object) => object?.kind === kind);
}

const read = (...path: string[]) => readFileSync(join(projectRoot, 'infra', ...path), 'utf8');
const served = (deployments: any[]) => deployments.map(({ spec }) => spec.template.spec.containers[0].args[1]).sort();
const ALWAYS = ['gateway', ...serviceLayouts(workflows).map(({ name }) => name)];

it('has a deployment for each service of the registry, and for a connection once it is set', async () => {
  const connections = declaredConnections(workflows);
  const deployments = (await render(EVERY_SERVICE))('Deployment');
  expect(served(deployments)).toEqual([...ALWAYS, ...connections.map(({ name }) => name)].sort());
  for (const { name, turnedOnBy } of connections) {
    const [container] = deployments.find((each) => served([each])[0] === name).spec.template.spec.containers;
    expect(container.env).toContainEqual({ name: turnedOnBy, value: expect.any(String) });
  }
  expect(served((await render({ kafka: EVERY_SERVICE.kafka }))('Deployment'))).toEqual([...ALWAYS].sort());
});

it("holds Prometheus's rules and Grafana's dashboards as their files have them", async () => {
  const ofKind = await render(EVERY_SERVICE);
  const files: string[] = parse(read('prometheus/prometheus.yml')).rule_files;
  expect(ofKind('PrometheusRule')[0].spec.groups).toEqual(
    files.sort().flatMap((file) => parse(read('prometheus', file)).groups),
  );
  const dashboards = ofKind('ConfigMap').filter(({ metadata }) => metadata.labels.grafana_dashboard);
  expect(dashboards.map(({ data }) => data)).toEqual(
    readdirSync(join(projectRoot, 'infra/grafana/dashboards')).map((file) => ({
      [file]: read('grafana/dashboards', file),
    })),
  );
});

it("gives the tables' owner to the migration alone, and admits nobody for an empty list", async () => {
  const ofKind = await render({ kafka: EVERY_SERVICE.kafka, networkPolicy: { gatewayFrom: [], metricsFrom: [] } });
  expect(['Job', 'Deployment'].map((kind) => JSON.stringify(ofKind(kind)).includes('owner-url'))).toEqual([
    true,
    false,
  ]);
  expect(ofKind('NetworkPolicy').map(({ spec }) => [spec.policyTypes, spec.ingress])).toEqual([
    [['Ingress', 'Egress'], undefined],
    [['Ingress', 'Egress'], undefined],
  ]);
});

it.each([
  [{}, /Set kafka.brokers/],
  [{ ...EVERY_SERVICE, networkPolicy: {} }, /Set networkPolicy.mllpFrom/],
  [{ ...EVERY_SERVICE, signon: {} }, /signon/],
])('refuses the values %j', (values, cause) => expect(render(values)).rejects.toThrow(cause));
