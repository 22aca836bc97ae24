// The chart on a real API server. No pod runs there: each is started as a process, from what the server holds.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { EVERY_SERVICE, runHelm } from '#test/chart';
import { finished } from '#test/cli';
import { scratchFolder } from '#test/data-folder';
import { bundleNamed } from '#test/renamed-bundle';
import { startScriptedModel, type ScriptedEndpoint } from '#test/scripted-model';
import { eventually, freshDatabase, gate, query, servers, uniqueName } from '#test/stack';
import { syntheticCases } from '#test/stack-cases';
import { consume, deleteTopics } from '#test/stack-kafka';
import { Service } from '#test/stack-service';
import { freePort } from '../../infra/stack/host';
import { ApiServer } from '../../infra/stack/kubernetes';
import { LocalStack } from '../../infra/stack/local-stack';
import { startAsProcess, type Surroundings } from './pod-process';

jest.setTimeout(900_000);

const name = uniqueName();
const CORE = '/api/v1/namespaces/ward';
const adminKey = randomBytes(24).toString('hex');
const running = new Map<string, Service>();
/** What the webhook's receiver, the FHIR server and the collector of traces were sent. */
const received: { path: string; body: string }[] = [];
const receiver = createServer(async (request, response) => {
  received.push({ path: request.url!, body: await text(request) });
  response.writeHead(201, { 'content-type': 'application/fhir+json' }).end('{}');
});
let api: ApiServer;
let database: Awaited<ReturnType<typeof freshDatabase>>;
let model: ScriptedEndpoint;
let around: Surroundings;
let mllpPort: number;

const list = async (group: string, resource: string) =>
  (await api.call<any>('GET', `/apis/${group}/namespaces/ward/${resource}`)).items;

function valuesWith(bundle: string) {
  const here = `http://127.0.0.1:${(receiver.address() as any).port}`;
  const { brokers, username } = LocalStack.find(servers.folder)!.kafka.secure;
  return {
    ...EVERY_SERVICE,
    kafka: { brokers: [brokers] },
    migration: { serviceRole: name },
    mllp: { enabled: true, port: mllpPort },
    webhook: { url: `${here}/hook` },
    fhir: { url: `${here}/fhir` },
    signOn: { issuer: `${here}/issuer`, audience: 'consilium', clientId: 'console' },
    traces: { endpoint: `${here}/traces` },
    gateway: { ingress: { host: 'consilium.example', tlsSecret: 'tls' } },
    secrets: { CONSILIUM_KAFKA_PASSWORD: { name: 'kafka', key: 'password' } },
    volumes: [
      { name: 'bundle', persistentVolumeClaim: { claimName: bundle } },
      { name: 'kafka', secret: { secretName: 'kafka' } },
    ],
    volumeMounts: [
      { name: 'bundle', mountPath: '/bundle', readOnly: true },
      { name: 'kafka', mountPath: '/kafka', readOnly: true },
    ],
    settings: {
      bundle: '/bundle',
      llm: { url: model.url, model: 'scripted' },
      audit: { checkpointSeconds: 1 },
      kafka: {
        topicPrefix: name,
        partitions: 2,
        drainSeconds: 1,
        caFile: '/kafka/ca',
        saslMechanism: 'plain',
        username,
      },
      knowledge: { encoder: 'none', reportEncoder: 'none' },
    },
  };
}

/** Helm waits for its hook, so this runs the migration job and reports its end, as the job controller would. */
async function release(verb: 'install' | 'upgrade', bundle: string): Promise<void> {
  const helm = runHelm(verb, valuesWith(bundle), ['--namespace', 'ward'], api.kubeconfig);
  const job = await Promise.race([helm, eventually('the job', async () => (await list('batch/v1', 'jobs'))[0])]);
  await admit(job.spec.template);
  expect(await finished(await startAsProcess(job.spec.template.spec, around))).toMatchObject({ status: 0 });
  const now = new Date().toISOString();
  const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
  await api.call('PATCH', `/apis/batch/v1/namespaces/ward/jobs/${job.metadata.name}/status`, {
    status: { startTime: now, completionTime: now, succeeded: 1, conditions },
  });
  expect(await helm).toContain('STATUS: deployed');
  // The garbage collector is a controller too.
  await api.call('DELETE', '/apis/batch/v1/namespaces/ward/jobs?propagationPolicy=Background');
}

function admit({ spec }: any): Promise<unknown> {
  return api.call('POST', `${CORE}/pods?dryRun=All`, { metadata: { name: 'trial' }, spec });
}

/** Replaces the process of each chosen deployment as a rollout would: the old one stops once the new one is ready. */
async function roll(isChosen: (service: string) => boolean = () => true): Promise<void> {
  for (const { spec } of await list('apps/v1', 'deployments')) {
    const service = spec.template.spec.containers[0].name;
    if (!isChosen(service)) continue;
    const old = running.get(service);
    // Two processes cannot listen on one port, as two pods can.
    if (service === 'mllp') await old?.stop();
    running.set(service, new Service(service, await startAsProcess(spec.template.spec, around)));
    await running
      .get(service)!
      .ready()
      .finally(() => old?.stop());
    if (old) expect([service, await old.exited]).toEqual([service, 0]);
  }
}

async function call(path: string, body?: object): Promise<any> {
  const headers = { authorization: `Bearer ${adminKey}` };
  const request = body ? { method: 'POST', headers, body: JSON.stringify(body) } : { headers };
  return (await fetch(running.get('gateway')!.url + path, request)).json();
}

const submit = async () => (await call('/v1/cases', (await syntheticCases(1))[0])).deliberationId;
const resultOf = (id: string) =>
  eventually('the result', async () => {
    const result = await call(`/v1/deliberations/${id}`);
    return result.status !== 'running' && result;
  });

beforeAll(async () => {
  const stack = LocalStack.find(servers.folder)!;
  api = await ApiServer.in(scratchFolder(), stack.config);
  [database, model, mllpPort] = await Promise.all([freshDatabase(), startScriptedModel(), freePort()]);
  await Promise.all([api.start(), once(receiver.listen(0, '127.0.0.1'), 'listening')]);
  await query(database.url, `CREATE ROLE ${name} LOGIN PASSWORD '${name}'`);
  around = {
    get: (resource, object) => api.call('GET', `${CORE}/${resource}/${object}`),
    claims: { older: bundleNamed('older'), newer: bundleNamed('newer') },
    replacements: { '0.0.0.0': '127.0.0.1', '8080': '0' },
  };

  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await api.call('POST', '/api/v1/namespaces', { metadata: { name: 'ward', labels } });
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const { caFile, password } = stack.kafka.secure;
  const secrets = {
    'consilium-database': {
      'owner-url': database.url,
      url: Object.assign(new URL(database.url), { username: name, password: name }).href,
    },
    'consilium-signing-key': {
      'signing-key.pem': privateKey.export({ type: 'pkcs8', format: 'pem' }),
      'public-key.pem': publicKey.export({ type: 'spki', format: 'pem' }),
    },
    'consilium-gateway': { 'admin-key': adminKey },
    'consilium-webhook': { secret: `whsec_${randomBytes(24).toString('base64')}` },
    kafka: { password, ca: readFileSync(caFile, 'utf8') },
  };
  for (const [secret, stringData] of Object.entries(secrets)) {
    await api.call('POST', `${CORE}/secrets`, { metadata: { name: secret }, stringData });
  }
  // These stand for the Prometheus Operator's definitions, and check no field.
  for (const kind of ['ServiceMonitor', 'PrometheusRule']) {
    const [group, plural] = ['monitoring.coreos.com', `${kind.toLowerCase()}s`];
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const versions = [{ name: 'v1', served: true, storage: true, schema }];
    await api.call('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: { name: `${plural}.${group}` },
      spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
    });
    await eventually(kind, () => list(`${group}/v1`, plural));
  }
});

afterAll(async () => {
  await Promise.all([...running.values()].map((service) => service.stop('SIGKILL')));
  receiver.close().closeAllConnections();
  await Promise.all([api?.stop(), model?.stop(), deleteTopics(name), database?.drop()]);
  await query(servers.databaseUrl, `DROP ROLE IF EXISTS ${name}`);
});

it('installs, and each of its pods is admitted at the restricted level', async () => {
  await release('install', 'older');
  const templates = (await list('apps/v1', 'deployments')).map(({ spec }) => spec.template);
  for (const template of templates) await admit(template);
  await expect(admit({ spec: { ...templates[0].spec, securityContext: {} } })).rejects.toThrow('violates PodSecurity');

  expect(await list('policy/v1', 'poddisruptionbudgets')).toHaveLength(templates.length);
  expect(await list('networking.k8s.io/v1', 'networkpolicies')).toHaveLength(3);
  for (const resource of ['servicemonitors', 'prometheusrules']) {
    expect(await list('monitoring.coreos.com/v1', resource)).toHaveLength(1);
  }
});

it('takes a case to the webhook and the FHIR server, and a message over MLLP, with no folder in common', async () => {
  await roll();
  const { caseId, status } = await resultOf(await submit());
  expect(status).toBe('completed');
  for (const outlet of ['/hook', '/fhir']) {
    await eventually(outlet, () => received.some(({ path, body }) => path.startsWith(outlet) && body.includes(caseId)));
  }

  await eventually('a trace', () => received.some(({ path }) => path === '/traces/v1/traces'));

  const segments = [
    'MSH|^~\\&|MONITOR|ICU|||20300101010000||ADT^A01|1|P|2.5',
    'PID|1||77',
    'PV1|1|I|ICU^1^4||||||||||||||||visit-1',
  ];
  const socket = connect(mllpPort, '127.0.0.1');
  socket.write(`\v${segments.join('\r')}\r\x1c\r`);
  const [acknowledgement] = await once(socket, 'data').finally(() => socket.destroy());
  expect(String(acknowledgement)).toContain('MSA|AA|1');
  expect(JSON.stringify(await call('/v1/session'))).toContain('signOn');
});

it('upgrades to another bundle with work in flight, which ends under the bundle that it began with', async () => {
  const before = await resultOf(await submit());
  const { open, opened } = gate();
  model.script.answer = () => opened.then(() => undefined);
  const inFlight = [await submit(), await submit()];
  await eventually('calls in flight', () => model.inFlight > 0);

  await release('upgrade', 'newer');
  expect((await list('apps/v1', 'deployments')).map(({ metadata }) => metadata.generation)).not.toContain(1);
  const isEntrance = (service: string) => ['gateway', 'intake'].includes(service);
  await roll(isEntrance);
  // The stages are still the old ones, which have never had the new bundle.
  const meanwhile = await submit();
  await eventually('its evidence', async () =>
    (await call(`/v1/deliberations/${meanwhile}/events`)).events.some(({ type }) => type === 'evidence.built'),
  );
  await roll((service) => !isEntrance(service));
  open();

  const results = await Promise.all([...inFlight, meanwhile].map(resultOf));
  expect(results.map(({ status, bundle }) => [status, bundle === before.bundle])).toEqual([
    ['completed', true],
    ['completed', true],
    ['completed', false],
  ]);
});

it('is signed with the read-only key, keeps its newest checkpoint on the topic, and verifies', async () => {
  const verdict = await eventually('a checkpoint', async () => {
    const report = await call('/v1/verify');
    return report.notCheckpointed === 0 && report;
  });
  expect(verdict).toMatchObject({ ok: true, trusted: true, notes: [] });
  expect(await consume(`${name}.checkpoints`)).not.toEqual([]);
  expect([...running.values()].map(({ log }) => log).join()).not.toMatch(/EACCES|"level":"error"/);
});
