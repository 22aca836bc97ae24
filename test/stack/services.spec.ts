import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { workspace } from '#test/cli';
import { projectRoot } from '#test/project-root';
import { startScriptedModel, type ScriptedEndpoint } from '#test/scripted-model';
import { eventually, gate, servers } from '#test/stack';
import { asLines, idsOf, stays, syntheticCases } from '#test/stack-cases';
import { composeService, MORTALITY_STAGES } from '#test/stack-compose';
import { Deployment } from '#test/stack-deployment';
import type { Service } from '#test/stack-service';
import { startCollector } from '#test/trace-collector';
import { storedPayloads } from '#test/stored-payloads';

jest.setTimeout(600_000);

const CALLS_PER_REPLICA = 2;
let model: ScriptedEndpoint;
let demoModel: ScriptedEndpoint;
let deployment: Deployment;
let gateway: Service;
let collector: Awaited<ReturnType<typeof startCollector>>;
let demoProviders: Record<string, string>;

const service = (name: string) => deployment.services.find((each) => each.name === name)!;
const deadLetters = async () => (await deployment.cli(['dead-letter', 'list', '--format', 'jsonl'])).lines;
const lagOf = async (name: string) =>
  [...(await service(name).metrics()).matchAll(/^consilium_consumer_lag\{.*\} (\d+)$/gm)].map((match) =>
    Number(match[1]),
  );
const caughtUp = (name: string) =>
  eventually(`${name} to catch up`, async () => (await lagOf(name)).join('').match(/^0+$/));

/** What the gateway says of a case's stream, once that has come to rest and has been proved. */
async function verifiedResult(workflow: string, caseId: string): Promise<any> {
  const headers = { authorization: `Bearer ${deployment.adminKey}` };
  const get = async (path: string): Promise<any> =>
    (await fetch(`${gateway.url}/v1/deliberations${path}`, { headers })).json();
  const { deliberationId } = await eventually(`${caseId} to come to rest`, async () =>
    (await get(`?workflow=${workflow}&caseId=${caseId}`)).rows.find(({ status }) => status !== 'running'),
  );
  expect(await get(`/${deliberationId}/verify`)).toMatchObject({ ok: true, derived: 1 });
  return get(`/${deliberationId}`);
}

beforeAll(async () => {
  [model, demoModel] = await Promise.all([startScriptedModel({ delayMs: 50 }), startScriptedModel()]);
  collector = await startCollector();
  deployment = await Deployment.create({
    ...collector.env,
    ...model.env,
    CONSILIUM_LLM_CONCURRENCY: String(CALLS_PER_REPLICA),
    // No early stop, and just long enough for the ensemble and the graph to take part.
    CONSILIUM_DIAGNOSIS_HIGH_CONFIDENCE_THRESHOLD: '105',
    CONSILIUM_DIAGNOSIS_MAX_ROUNDS: '10',
  });
  const providers = composeService('consultation').environment.CONSILIUM_LLM_PROVIDERS!;
  demoProviders = { CONSILIUM_LLM_PROVIDERS: providers.replace('http://scripted-model:8000/v1', demoModel.url) };
  const names = ['gateway', ...MORTALITY_STAGES, 'consultation', 'consensus', 'diagnosis', 'board'];
  const launch = (name: string) =>
    deployment.launchComposed(name, 'CONSILIUM_LLM_PROVIDERS' in composeService(name).environment ? demoProviders : {});
  await Promise.all(names.map((name) => launch(name).ready()));
  gateway = service('gateway');
});

afterAll(async () => {
  await deployment?.close();
  await Promise.all([model.stop(), demoModel.stop()]);
  collector?.stop();
});

describe('the services of docker-compose.yml, with two replicas of those that call the model', () => {
  it('give the results of an embedded run, and make no model call twice', async () => {
    const { cases } = await stays(8);
    await deployment.produce('cases', asLines([...cases, ...cases]), '-X', 'sticky.partitioning.linger.ms=0');
    const streamed = await deployment.predictions(idsOf(cases));
    await caughtUp('intake');

    expect([...(await deployment.predictionsInLog()).values()]).toEqual(cases.map(() => 1));
    expect(model.received).toBeGreaterThan(cases.length);
    expect(model.received).toBe(await deployment.recordedModelCalls());

    // PGlite and the in-process bus. The search server stays, so that the passages are the same.
    const search = {
      CONSILIUM_ELASTICSEARCH_URL: servers.elasticsearchUrl,
      CONSILIUM_ELASTICSEARCH_INDEX_PREFIX: deployment.name,
    };
    const embedded = await workspace({ ...model.env, ...search });
    const run = await embedded.run([
      'run',
      embedded.write('cases.jsonl', asLines(cases).join('\n')),
      '--format',
      'jsonl',
    ]);
    const comparable = ({ deliberationId, ...result }: any) => result;
    expect(run.lines.map(comparable)).toEqual(streamed.map((result) => comparable({ ...result, revision: 1 })));
  });

  it('have more model calls in flight than one replica may make', async () => {
    const { open, opened } = gate();
    model.script.answer = () => opened.then(() => undefined);
    const before = { received: model.received, recorded: await deployment.recordedModelCalls() };
    const sent: string[] = [];
    // Ids are random, so it may take a few cases until each replica has one.
    const bothAreBusy = async () => {
      const cases = await syntheticCases(1);
      await deployment.produce('cases', asLines(cases));
      sent.push(...idsOf(cases));
      const accepted = `SELECT 1 FROM subjects JOIN streams ON id = stream_id WHERE case_id = $1 AND 'consultation' = ANY(due)`;
      await eventually('the panel', async () => (await deployment.sql(accepted, [sent.at(-1)]))[0]);
      return model.inFlight > CALLS_PER_REPLICA;
    };
    await eventually('both replicas', bothAreBusy).finally(open);

    await deployment.predictions(sent);
    expect(model.received - before.received).toBe((await deployment.recordedModelCalls()) - before.recorded);
  });

  it('publish CloudEvents whose keys and headers say nothing of the patient', async () => {
    const [patient] = await syntheticCases(1);
    await deployment.produce('cases', asLines([{ ...patient, patientId: 'mrn-4711' }]));
    const [prediction] = await deployment.predictions([patient!.caseId]);
    const event = (await deployment.consume('prediction.fused')).find(({ key }) => key === prediction.deliberationId)!;

    expect(prediction).toMatchObject({ patientId: 'mrn-4711', status: 'completed', panel: 'scripted' });
    expect(event.headers).toMatchObject({
      ce_specversion: '1.0',
      ce_type: 'consilium.prediction.fused',
      ce_subject: event.key,
    });
    const seenByOperators = JSON.stringify([event.headers, deployment.services.map(({ log }) => log)]);
    expect(seenByOperators).not.toMatch(/mrn-4711|synthetic-\d/);
  });

  it('follow a case through every stage in one trace, which says nothing of the patient', async () => {
    const [patient] = await syntheticCases(1);
    const sender = { traceId: 'a'.repeat(32), spanId: 'b'.repeat(16) };
    const header = `traceparent=00-${sender.traceId}-${sender.spanId}-01`;
    await deployment.produce('cases', asLines([{ ...patient, patientId: 'mrn-4712' }]), '-H', header);
    const [{ deliberationId }] = await deployment.predictions([patient!.caseId]);
    const traceId = deliberationId.replaceAll('-', '');
    const named = (name: string) => collector.spans.find((span) => span.traceId === traceId && span.name === name);
    await eventually('the spans', () => ['deliberate mortality', 'chat scripted', ...MORTALITY_STAGES].every(named));

    const root = named('deliberate mortality');
    expect(root.parentSpanId).toBeUndefined();
    expect(MORTALITY_STAGES.map((stage) => named(stage).parentSpanId)).toEqual(MORTALITY_STAGES.map(() => root.spanId));
    expect(named('intake').links).toMatchObject([sender]);
    expect(named('chat scripted').attributes).toMatchObject({
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'scripted',
      'gen_ai.usage.input_tokens': expect.any(Number),
    });
    const event = (await deployment.consume('prediction.fused')).find(({ key }) => key === deliberationId)!;
    expect(event.headers.traceparent).toBe(`00-${traceId}-${root.spanId}-01`);
    expect(JSON.stringify(collector.spans)).not.toMatch(/mrn-47|synthetic-\d|lactate|heart/i);
  });

  // The other tests here only share the wait.
  describe('while the model takes 45 s over one call', () => {
    const joins = () => deployment.services.flatMap(({ log }) => log.match(/Joined the consumer group/g) ?? []).length;
    const unrecordedCalls = async () => model.received - (await deployment.recordedModelCalls());
    let slow, before;

    beforeAll(async () => {
      [slow] = await syntheticCases(1);
      before = { joins: joins(), unrecordedCalls: await unrecordedCalls() };
      const hasBegun = gate();
      model.script.answer = () => {
        model.script.answer = undefined;
        hasBegun.open();
        return sleep(45_000);
      };
      await deployment.produce('cases', asLines([slow]));
      await hasBegun.opened;
    });

    it('set bad messages aside with their causes, and go on with the same partition', async () => {
      const [good] = await syntheticCases(1);
      await deployment.produce('cases', ['{"caseId":7}', '{"caseId": "cut', ...asLines([good!])], '-p', '0');
      await deployment.produce('cases', ['{}'], '-p', '0', '-H', 'workflow=astrology');
      await deployment.produce('evidence.built', ['not an event']);
      await deployment.predictions([good!.caseId]);

      await eventually('four dead letters', async () => (await deployment.consume('dead-letter')).length === 4);
      const letters = await deadLetters();
      const causes = letters.map(({ cause }) => cause);
      expect(causes).toEqual(
        expect.arrayContaining(
          [/observation/i, /JSON/, /unknown workflow 'astrology'/, /not a CloudEvent/].map((cause) =>
            expect.stringMatching(cause),
          ),
        ),
      );
      const { id } = letters.find(({ topic, bytes }) => topic.endsWith('.cases') && bytes === '{"caseId":7}'.length);
      expect((await deployment.cli(['dead-letter', 'show', id.slice(0, 8)])).stdout).toBe('{"caseId":7}');
      expect(await service('intake').metrics()).toContain(
        `consilium_dead_letters_total{topic="${deployment.name}.cases"} 3`,
      );
    });

    it('finish a dead letter that is sent again once its cause is mended', async () => {
      const [unlucky] = await syntheticCases(1);
      await deployment.sql(`ALTER TABLE subjects ADD CONSTRAINT jinx CHECK (case_id <> '${unlucky!.caseId}')`);
      await deployment.produce('cases', asLines([unlucky!]));
      const { headers } = await eventually('the dead letter', async () =>
        (await deployment.consume('dead-letter')).find(({ value }) => value?.includes(`"${unlucky!.caseId}"`)),
      );
      await deployment.sql('ALTER TABLE subjects DROP CONSTRAINT jinx');

      expect(await deployment.cli(['dead-letter', 'redrive', headers['dead-letter-id']!])).toMatchObject({ status: 0 });
      await deployment.predictions([unlucky!.caseId]);
    });

    it('read a case in each compression', async () => {
      const cases = await syntheticCases(3);
      for (const [index, codec] of ['snappy', 'lz4', 'zstd'].entries()) {
        await deployment.produce('cases', asLines([cases[index]!]), '-z', codec);
      }
      expect(await deployment.predictions(idsOf(cases))).toHaveLength(3);
    });

    it('record the same case after the store has failed while taking it', async () => {
      const [sent] = await syntheticCases(1);
      await deployment.sql(`
      CREATE SEQUENCE tries;
      CREATE FUNCTION fail_once() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS $$ BEGIN
        IF nextval('tries') = 1 THEN RAISE 'shutting down' USING ERRCODE = 'admin_shutdown'; END IF;
        RETURN NEW;
      END $$;
      CREATE TRIGGER fail_once BEFORE INSERT ON subjects FOR EACH ROW EXECUTE FUNCTION fail_once()`);
      await deployment.produce('cases', asLines([sent!]));
      const [{ deliberationId }] = await deployment.predictions([sent!.caseId]);

      expect(await deployment.sql('SELECT last_value > 1 AS retried FROM tries')).toEqual([{ retried: true }]);
      const opening = (await storedPayloads((sql) => deployment.sql(sql))).find(({ id }) => id === deliberationId)!;
      const inspected = await deployment.cli(['inspect', deployment.write('sent.json', asLines([sent!])[0]!)]);
      expect(JSON.parse(opening.text).input).toEqual(inspected.lines[0]);
    });

    it('take a case through the gateway, given the generated key', async () => {
      const [posted] = await syntheticCases(1);
      const post = (headers: object) =>
        fetch(`${gateway.url}/v1/cases`, {
          method: 'POST',
          headers: { 'content-type': 'application/json', ...headers },
          body: JSON.stringify(posted),
        });

      expect((await post({})).status).toBe(401);
      expect((await post({ authorization: `Bearer ${deployment.adminKey}` })).status).toBe(202);
      await deployment.predictions([posted!.caseId]);
    });

    it('end a stay that comes in fragments, backwards and some twice, on the result of its file', async () => {
      const [stay] = await syntheticCases(1);
      const { caseToFragments } = await import('#ehr');
      const fragments = caseToFragments(stay!).map(({ body }) => body);
      await deployment.produce(
        'observations',
        asLines([...fragments.slice(0, 5), ...fragments].reverse()),
        '-k',
        'bed-4',
      );
      const received = `SELECT stream_id FROM events WHERE type = 'stay.fragment.received'`;
      await eventually('every fragment', async () => (await deployment.sql(received)).length >= fragments.length);
      await caughtUp('intake');
      const { deliberations, deliberationId: stayId } = await verifiedResult('stay', stay!.caseId);
      const last = deliberations.at(-1).deliberationId;
      const live = await eventually('the last result', async () =>
        (await deployment.consume('prediction.fused')).find(({ key }) => key === last),
      );

      const file = deployment.write('whole.json', JSON.stringify(stay));
      const [{ risk, asOfHour, report }] = (await deployment.cli(['run', file, '--format', 'jsonl'])).lines;
      expect(JSON.parse(live.value!)).toMatchObject({ caseId: stay!.caseId, risk, asOfHour, report });
      expect(await deployment.sql(received)).toEqual(fragments.map(() => ({ stream_id: stayId })));
    });

    it('answer a board question with all its agents', async () => {
      const question = {
        id: 'q-1',
        question: 'Which lactate level defines septic shock?',
        options: { A: 'Above 2 mmol/L', B: 'Above 20 mmol/L' },
      };
      await deployment.produce('cases', asLines([question]), '-H', 'workflow=board');

      const result = await verifiedResult('board', 'q-1');
      expect(result).toMatchObject({ status: 'completed', mode: 'agents', answer: expect.stringMatching(/^[AB]$/) });
      expect(result.passages).not.toEqual([]);
    });

    it('wait for it beyond their session timeout of 30 s, with no rebalance and no second call', async () => {
      await deployment.predictions([slow.caseId]);
      const running = `SELECT 1 FROM streams WHERE status = 'running'`;
      await eventually('all work to end', async () => (await deployment.sql(running)).length === 0);

      expect({ joins: joins(), unrecordedCalls: await unrecordedCalls() }).toEqual(before);
    });
  });

  it('question a patient with the whole ensemble, and judge the diagnosis', async () => {
    const [patient] = JSON.parse(readFileSync(join(projectRoot, 'assets/diagnosis/sample-cases.json'), 'utf8')).cases;
    const before = { received: model.received, recorded: await deployment.recordedModelCalls() };
    await deployment.produce('cases', asLines([patient]), '-H', 'workflow=diagnosis');

    const result = await verifiedResult('diagnosis', patient.case_id);
    expect(result).toMatchObject({ status: 'completed', rounds: 10, verdict: expect.stringMatching(/correct$/) });
    expect(result.turns.at(-1).opinions).toHaveLength(10);
    expect(model.received - before.received).toBe((await deployment.recordedModelCalls()) - before.recorded);
  });

  it('do not bring an erased case back when its message is delivered again', async () => {
    const [erased, later] = await syntheticCases(2);
    const sentAt = new Date().toISOString();
    await deployment.produce('cases', asLines([erased!]));
    await deployment.predictions([erased!.caseId]);
    expect(await deployment.cli(['erase', erased!.caseId, '--yes'])).toMatchObject({ status: 0 });

    await deployment.produce('cases', asLines([erased!]), '-p', '0', '-H', `consilium-sent-at=${sentAt}`);
    await deployment.produce('cases', asLines([later!]), '-p', '0');
    await deployment.predictions([later!.caseId]);
    expect((await deployment.predictionsInLog()).has(erased!.caseId)).toBe(false);
    expect(JSON.stringify(await deployment.consume('dead-letter'))).not.toContain(`${erased!.caseId}\\"`);
  });

  it('leave a command its own work, whose result still reaches the topic', async () => {
    const [own] = await syntheticCases(1);
    const run = await deployment.cli(['run', deployment.write('own.json', JSON.stringify(own)), '--format', 'jsonl']);
    const [published] = await deployment.predictions([own!.caseId]);

    expect(run.lines).toEqual([{ ...published, revision: 1 }]);
    const opening = (await deployment.consume('case.submitted')).find(({ key }) => key === published.deliberationId);
    expect(opening!.headers).not.toHaveProperty('ce_due');
  });

  it("deliberate the demo's cases with the demo's model alone", async () => {
    const received = model.received;
    const demo = deployment.launchComposed('demo', demoProviders, ['--count', '2', '--every-ms', '0']);
    expect(await demo.exited).toBe(0);
    const ids = [...(await deployment.predictionsInLog()).keys()].filter((id) => id.startsWith('demo-'));

    expect(await deployment.predictions(ids)).toMatchObject([{ panel: 'scripted' }, { panel: 'scripted' }]);
    expect([demoModel.received > 0, model.received]).toEqual([true, received]);
  });

  it('pass `check` and `verify --all`, under a role that cannot rewrite events', async () => {
    const check = await deployment.cli(['check']);
    expect(check.stdout).toMatch(/this role cannot rewrite events/);
    expect(check.stdout).toMatch(/every topic exists/);
    expect(check.stdout).toMatch(/consultation x2/);
    expect(await deployment.cli(['verify', '--all'])).toMatchObject({ status: 0 });
  });

  it('are named by `check` when one is missing and work waits for it', async () => {
    expect(await service('fusion').stop()).toBe(0);
    await deployment.produce('cases', asLines(await syntheticCases(1)));
    await eventually(
      'work for fusion',
      async () => (await deployment.sql(`SELECT 1 FROM streams WHERE 'fusion' = ANY(due)`))[0],
    );

    const check = await deployment.cli(['check']);
    expect(check.status).not.toBe(0);
    expect(check.stdout).toContain('consilium serve fusion');
  });
});
