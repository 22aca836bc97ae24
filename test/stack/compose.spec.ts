import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serviceLayouts } from '#platform/bus/layout';
import { declaredConnections } from '#platform/runtime/connections';
import { oidcSettingsSchema } from '#platform/settings/oidc';
import { plainKey } from '#platform/settings/shape';
import { loadSettings, workflows } from '#product';
import { CDS_SETTINGS, FHIR_SETTINGS, WEBHOOK_SETTINGS } from '#stay/outlets/settings';
import { projectRoot } from '#test/project-root';
import { composeService } from '#test/stack-compose';
import { run } from '../../infra/stack/host';
import { dockerCompose, ELASTICSEARCH_VERSION, KAFKA_VERSION } from '../../infra/stack/programs';

// No container is started here. services.spec.ts runs what `composeService` reads, and this shows that compose reads the same.
describe('docker-compose.yml, as docker-compose reads it', () => {
  let services: Record<string, any>;
  const ours = () => Object.entries(services).filter(([, { image }]) => image === 'consilium:local');

  beforeAll(async () => {
    const args = ['--env-file', '/dev/null', '--profile', '*', 'config', '--format', 'json'];
    const env = { PATH: process.env.PATH, HOME: process.env.HOME };
    ({ services } = JSON.parse(await run(await dockerCompose(), args, { cwd: projectRoot, env })));
  });

  it('gives each service the command and the environment that the stack tests run it with', () => {
    expect(ours().length).toBeGreaterThan(10);
    for (const [name, { entrypoint, command, environment = {} }] of ours()) {
      expect({ entrypoint: entrypoint ?? undefined, command, environment }).toEqual(composeService(name));
    }
  });

  it('has a service for each of the registry, and Prometheus looks for each', () => {
    const scraped = readFileSync(join(projectRoot, 'infra/prometheus/prometheus.yml'), 'utf8');
    for (const { name } of [{ name: 'gateway' }, ...serviceLayouts(workflows), ...declaredConnections(workflows)]) {
      expect(services[name].command).toEqual(['serve', name, '--port', '8080']);
      expect(scraped).toMatch(new RegExp(`names:[^:]*\\b${name}\\b`));
    }
  });

  it("passes on the user's settings for sign-on, the outlets and traces", () => {
    const passedTo = (name: string) => Object.keys(services[name].environment).map(plainKey);
    const sections = [
      ['gateway', 'oidc', oidcSettingsSchema],
      ['gateway', 'cds', CDS_SETTINGS.schema],
      ['webhook', 'webhook', WEBHOOK_SETTINGS.schema],
      ['fhir', 'fhir', FHIR_SETTINGS.schema],
    ] as const;
    for (const [service, section, { shape }] of sections) {
      const variables = Object.keys(shape).map((key) => plainKey(`consilium${section}${key}`));
      expect(passedTo(service)).toEqual(expect.arrayContaining(variables));
    }
    for (const [name] of ours().filter(([, { command }]) => command[0] === 'serve'))
      expect(services[name].environment).toHaveProperty('OTEL_EXPORTER_OTLP_ENDPOINT');
  });

  it("gives the demo's model a price where it is called", () => {
    for (const name of ['consultation', 'consensus']) {
      const { CONSILIUM_LLM_PRICES } = services[name].environment;
      expect(loadSettings({}, { CONSILIUM_LLM_PRICES }).llm.prices['demo/scripted'].prompt).toBeGreaterThan(0);
    }
  });

  it('has an image with all that the package runs', () => {
    const read = (name: string) => readFileSync(join(projectRoot, name), 'utf8');
    const needed = JSON.parse(read('package.json')).files.filter((it) => !/^(!|docs|schemas)/.test(it));
    const ignored = read('.dockerignore').split('\n');
    for (const path of needed) {
      expect(read('infra/Dockerfile')).toContain(` /app/${path.replace(/^dist.*/, 'dist')}`);
      expect(ignored).not.toContain(path);
    }
  });

  it('runs the Kafka and the Elasticsearch that are tested', () => {
    const tagOf = (name: string) => services[name].image.split(':')[1];
    expect([tagOf('kafka'), tagOf('elasticsearch')]).toEqual([KAFKA_VERSION, ELASTICSEARCH_VERSION]);
  });

  it('publishes ports on loopback only', () => {
    const addresses = Object.values(services).flatMap(({ ports = [] }) => ports.map((port: any) => port.host_ip));
    expect(new Set(addresses)).toEqual(new Set(['127.0.0.1']));
  });

  it('holds no password, and mounts every secret file that it names', () => {
    for (const { environment = {}, volumes = [] } of Object.values(services)) {
      for (const [name, value] of Object.entries<string>(environment)) {
        if (/(PASSWORD|_KEY)$/.test(name)) expect([name, value]).toEqual([name, '']);
        expect(value).not.toMatch(/:\/\/[^/]*@/);
        if (name.endsWith('_FILE'))
          expect(volumes.filter(({ target }: any) => value.startsWith(`${target}/`))).toHaveLength(1);
      }
    }
  });

  it('checks the health of whatever keeps running', () => {
    const unchecked = Object.keys(services).filter((name) => !services[name].healthcheck);
    expect(unchecked.sort()).toEqual(['migrate', 'secrets']);
  });

  it('names only files that exist', () => {
    const mounted = Object.values(services).flatMap(({ volumes = [] }) =>
      volumes.filter(({ type }: any) => type === 'bind').map(({ source }: any) => source),
    );
    const programs = ours().flatMap(([, { entrypoint }]) => (entrypoint ? [join(projectRoot, entrypoint[1])] : []));
    expect([...mounted, ...programs].filter((path) => !existsSync(path))).toEqual([]);
  });
});
