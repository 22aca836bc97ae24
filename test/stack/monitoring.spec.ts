import { spawn, type ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { WITHOUT_ENCODER } from '#test/cli';
import { scratchFolder } from '#test/data-folder';
import { pulse } from '#test/feed-messages';
import { call } from '#test/gateway';
import { MllpSender } from '#test/mllp';
import { startReceiver } from '#test/outlet-peers';
import { projectRoot } from '#test/project-root';
import { startScriptedModel, type ScriptedEndpoint } from '#test/scripted-model';
import { eventually } from '#test/stack';
import { Deployment } from '#test/stack-deployment';
import type { Service } from '#test/stack-service';
import { freePort, run } from '../../infra/stack/host';
import { prometheusFolder } from '../../infra/stack/programs';

jest.setTimeout(600_000);

const PATIENT = 'MRN-4711';
const PRICE = { prompt: 2, completion: 8 };
const read = (...path) => readFileSync(join(projectRoot, ...path), 'utf8');
const rules = join(projectRoot, 'infra/prometheus');
const config = parse(read('infra/prometheus/prometheus.yml'));
const sample = JSON.parse(read('assets/samples/synthetic-septic-shock.json'));
const caseLine = (name) => JSON.stringify({ ...sample, caseId: `${PATIENT}-${name}`, patientId: PATIENT });

const panelQueries = readdirSync(join(projectRoot, 'infra/grafana/dashboards')).flatMap((file) =>
  JSON.parse(read('infra/grafana/dashboards', file)).panels.flatMap(({ title, targets }) =>
    targets.map(({ expr, legendFormat }) => ({ title, legend: legendFormat, expr })),
  ),
);

const promtool = async (...args) => run(join(await prometheusFolder(), 'promtool'), args, { cwd: rules });
/** With Grafana's variables filled in. */
const asPromql = (expression: string) =>
  expression.replaceAll('$workflow', '.*').replace(/\$__(rate_interval|range)/g, '30m');
const queryOf = (name: string) => panelQueries.find(({ title }) => title === name).expr;

async function passes(test: object): Promise<void> {
  const file = join(scratchFolder(), 'panels.test.yml');
  writeFileSync(file, stringify({ tests: [test] }));
  expect(await promtool('test', 'rules', file)).toContain('SUCCESS');
}

describe('the rules', () => {
  it('are valid, and pass their tests', async () => {
    expect(await promtool('check', 'config', 'prometheus.yml')).toContain('rules found');
    const tests = config.rule_files.map((file) => file.replace('.yml', '.test.yml'));
    expect(await promtool('test', 'rules', ...tests)).toContain('SUCCESS');
  });

  it('each are tested to fire and to stay quiet, and say what to do', () => {
    for (const file of config.rule_files) {
      const { tests } = parse(read('infra/prometheus', file.replace('.yml', '.test.yml')));
      const checks = tests.flatMap((test) => test.alert_rule_test);
      const defined = parse(read('infra/prometheus', file)).groups.flatMap((group) => group.rules);
      for (const { alert, annotations } of defined.filter((rule) => rule.alert)) {
        const fired = checks.filter((it) => it.alertname === alert).map((it) => it.exp_alerts?.length > 0);
        expect([alert, new Set(fired)]).toEqual([alert, new Set([true, false])]);
        expect(annotations.action).toMatch(/\w/);
      }
    }
  });
});

it("leaves a live stay's assessments out of the figures per case", async () => {
  const perMinute = {
    'consilium_cases_completed_total{workflow="mortality"}': 2,
    'consilium_cases_completed_total{workflow="stay"}': 6,
    'consilium_llm_tokens_total{workflow="mortality"}': 1000,
    'consilium_llm_cost_total{workflow="mortality"}': 4,
    'consilium_risk_count{workflow="mortality"}': 2,
    'consilium_risk_sum{workflow="mortality"}': 1,
    'consilium_risk_count{workflow="stay"}': 6,
    'consilium_risk_sum{workflow="stay"}': 6,
  };
  const expected = {
    'Completed per minute': 2,
    'Tokens per case': 500,
    'Cost per case': 2,
    'Mean risk': 0.5,
    Risk: 0.5,
  };
  const test = {
    interval: '1m',
    input_series: Object.entries(perMinute).map(([series, step]) => ({ series, values: `0+${step}x60` })),
    promql_expr_test: Object.entries(expected).map(([title, value]) => ({
      expr: `round(${asPromql(queryOf(title))}, 0.25)`,
      eval_time: '60m',
      exp_samples: [{ labels: '{}', value }],
    })),
  };
  await passes(test);
});

it('counts a service that has gone as down, and not the demo', async () => {
  const up = { fusion: '1 1 stale', demo: '1 1 stale', intake: '1 1 0x9', gateway: '1x11' };
  await passes({
    interval: '1m',
    input_series: Object.entries(up).map(([name, values]) => ({
      series: `up{job="consilium", service="${name}"}`,
      values,
    })),
    promql_expr_test: [
      ['1m', 0],
      ['10m', 2],
    ].map(([eval_time, value]) => ({
      ...{ expr: queryOf('Services down'), eval_time },
      exp_samples: [{ labels: '{}', value }],
    })),
  });
});

describe('Prometheus, scraping real services', () => {
  let model: ScriptedEndpoint;
  let deployment: Deployment;
  let prometheus: ChildProcess;
  let address: string;
  let completedId: string;
  let receiver: Awaited<ReturnType<typeof startReceiver>>;

  /** NaN is a gap in a panel, so it counts as no data. */
  async function values(expression: string): Promise<number[]> {
    const query = asPromql(expression);
    const answer: any = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    if (answer.status !== 'success') throw new Error(answer.error);
    return answer.data.result.map(({ value }) => Number(value[1])).filter(Number.isFinite);
  }

  const reaches = (expression, least) =>
    eventually(`${expression} to reach ${least}`, async () => (await values(expression))[0] >= least);

  /** Each service is scraped at its own moment, so a fresh figure of one says nothing about another's. */
  const everyServiceScraped = () => reaches('min(timestamp(up))', Date.now() / 1000);

  async function startPrometheus(): Promise<void> {
    const targets = deployment.services.map(({ name, url }) => ({
      targets: [new URL(url).host],
      labels: { service: name },
    }));
    const file = join(deployment.dir, 'prometheus.yml');
    const local = {
      global: { scrape_interval: '3s', evaluation_interval: '3s' },
      rule_files: config.rule_files.map((name) => join(rules, name)),
      scrape_configs: [{ job_name: config.scrape_configs[0].job_name, static_configs: targets }],
    };
    writeFileSync(file, stringify(local));
    address = `127.0.0.1:${await freePort()}`;
    const args = [
      `--config.file=${file}`,
      `--storage.tsdb.path=${join(deployment.dir, 'tsdb')}`,
      `--web.listen-address=${address}`,
    ];
    prometheus = spawn(join(await prometheusFolder(), 'prometheus'), args, { stdio: 'ignore' });
    await reaches('sum(up)', targets.length);
  }

  /** One of everything: results, a refused answer, a retry, a lost response, a failure, and bad input at both doors. */
  async function work(round: number, gatewayUrl: string): Promise<void> {
    const faults = [
      { status: 429, headers: { 'retry-after-ms': '10' } },
      'drop',
      { message: { content: 'Hm.' } },
    ] as const;
    const first = model.received;
    model.script.fault = ({ index }) => faults[index - first];
    await deployment.produce('cases', ['{"caseId":7}', caseLine(`${round}a`), caseLine(`${round}b`)]);
    await fetch(`${gatewayUrl}/v1/cases`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: '{"caseId":7}',
    });
    [{ deliberationId: completedId }] = await deployment.predictions([`${PATIENT}-${round}a`, `${PATIENT}-${round}b`]);

    model.script.fault = () => ({ status: 401, body: { error: { message: `No access to ${PATIENT}` } } });
    await deployment.produce('cases', [caseLine(`${round}c`)]);
    await reaches('sum(consilium_cases_failed_total)', round);
    await reaches('sum(consilium_cases_completed_total{workflow="mortality"})', 2 * round);
    await eventually(
      'the calls to end',
      async () => (await values('sum(consilium_llm_slots_in_use + consilium_llm_calls_waiting)'))[0] === 0,
    );
    await everyServiceScraped();
  }

  /** A value by each way in, a message that no topic can read, one for another ward, and a card with its feedback. */
  async function feed(round: number, front: Service): Promise<void> {
    const ids = { caseId: `${PATIENT}-stay`, patientId: `${PATIENT}-fed` };
    const time = new Date().toISOString();
    const fragment = (value) => ({ ...ids, observations: [{ variable: 'heart_rate', time, value }] });
    await call(front.url, '/v1/observations', { body: fragment(80) });
    const framed = `\0\0\0\0\x01{}`;
    await deployment.produce('observations', [JSON.stringify(fragment(81)), framed], '-H', 'consilium-source=monitors');
    const sender = await MllpSender.to(front.portOf('mllp'));
    for (const ward of ['MICU', 'ORTHO']) await sender.send(pulse(round, 80, { patient: ward, visit: ward, ward }));
    sender.socket.end();

    const service = '/cds-services/consilium-mortality';
    const context = { patientId: ids.patientId, userId: 'Practitioner/7' };
    const { json } = await call(front.url, service, { body: { hook: 'patient-view', hookInstance: 'h', context } });
    const feedback = [{ card: json.cards[0].uuid, outcome: 'accepted', outcomeTimestamp: time }];
    await call(front.url, `${service}/feedback`, { body: { feedback } });
    await reaches('sum(consilium_feed_messages_total{source="monitors"})', 2 * round);
  }

  beforeAll(async () => {
    [model, receiver] = await Promise.all([startScriptedModel(), startReceiver()]);
    deployment = await Deployment.create({
      ...WITHOUT_ENCODER,
      ...model.env,
      CONSILIUM_LLM_PRICES: JSON.stringify({ scripted: PRICE }),
      CONSILIUM_FEED_SOURCES: '{"monitors": {}}',
      CONSILIUM_MLLP_PORT: '0',
      CONSILIUM_WEBHOOK_URL: receiver.url,
      CONSILIUM_WEBHOOK_SECRET: receiver.secret,
    });
    const [front] = await Promise.all([
      deployment.start(['gateway', 'intake', 'evidence', 'routing', 'fusion', 'mllp', 'webhook']),
      deployment.start(['consultation', 'consensus']),
    ]);
    await startPrometheus();
    // A rate needs a change between two scrapes of a series.
    await feed(1, front);
    await work(1, front.url);
    await deployment.produce('outcomes', [JSON.stringify({ caseId: `${PATIENT}-1a`, died: true })]);
    await feed(2, front);
    await work(2, front.url);
    await reaches('max(consilium_outcome_stays{outcome="died"})', 1);
  });

  afterAll(async () => {
    prometheus?.kill('SIGKILL');
    receiver?.stop();
    await Promise.all([deployment?.close(), model?.stop()]);
  });

  it('has data for every query of every panel', async () => {
    const empty = async () => {
      const answers = await Promise.all(panelQueries.map(({ expr }) => values(expr)));
      return panelQueries
        .filter((_, index) => answers[index].length === 0)
        .map(({ title, legend }) => `${title}: ${legend}`);
    };
    // A gauge is left out of a scrape that its source was too slow for.
    await eventually('every panel', async () => (await empty()).length === 0 || Promise.reject(await empty()), {
      limitMs: 60_000,
      everyMs: 3000,
    });
    expect(panelQueries.length).toBeGreaterThan(40);
  });

  it("counts exactly the endpoint's tokens, and lost responses apart", async () => {
    const { prompt, completion } = model.usage;
    const panel = (name) => values(queryOf(name));
    await reaches('sum(consilium_llm_responses_total)', model.answered);
    expect(await values('sum(consilium_llm_tokens_total{type="prompt"})')).toEqual([prompt]);
    expect(await values('sum(consilium_llm_tokens_total{type="completion"})')).toEqual([completion]);
    expect(await panel('Tokens')).toEqual([prompt + completion]);
    expect((await panel('Cost'))[0]).toBeCloseTo((prompt * PRICE.prompt + completion * PRICE.completion) / 1e6, 9);
    expect(await panel('Calls not counted')).toEqual([2]);
    expect(await values('sum(consilium_llm_answers_total{outcome="invalid"})')).toEqual([2]);
  });

  it('counts each case once', async () => {
    const counters = ['cases_received', 'cases_completed', 'cases_failed', 'dead_letters'];
    const counts = counters.map((name) => values(`sum(consilium_${name}_total{workflow!="stay"})`));
    expect(await Promise.all(counts)).toEqual([[6], [4], [2], [4]]);
  });

  it('counts the feed by every way in, and has a replica that takes no message report each silence', async () => {
    const counted = ['http', 'mllp', 'monitors'].flatMap((source) =>
      ['stored', 'refused'].map((outcome) =>
        values(`sum(consilium_feed_messages_total{source="${source}", outcome="${outcome}"})`),
      ),
    );
    expect((await Promise.all(counted)).flat()).toEqual([2, 0, 2, 0, 2, 2]);
    expect(await reaches('count(consilium_feed_silence_seconds{service="consultation+consensus"})', 3)).toBe(true);
  });

  it('raises the alerts that this trouble calls for', async () => {
    for (const name of ['ConsiliumDeadLetters', 'ConsiliumModelRefusing']) {
      expect(await reaches(`count(ALERTS{alertname="${name}", alertstate="firing"})`, 1)).toBe(true);
    }
  });

  it("finds the deliberation's id in JSON logs, and the patient's in no log and no metric", async () => {
    const logs = deployment.services.map(({ log }) => log).join('');
    const lines = logs
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(
      expect.objectContaining({ deliberationId: completedId, msg: 'Deliberation completed' }),
    );
    const scrapes = await Promise.all(deployment.services.map((service) => service.metrics()));
    expect(logs + scrapes.join('')).not.toContain(PATIENT);
    expect(scrapes.join('')).not.toContain(completedId);
  });
});
