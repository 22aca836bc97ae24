import { generateKeyPairSync } from 'node:crypto';
import { startGateway } from '#gateway';
import { checkPlatform } from '#platform/check';
import { startStages } from '#stages';
import { fhirBundleOf } from '#stay/outlets/fhir-resources';
import * as fhirServer from '#stay/outlets/fhir-server';
import * as webhook from '#stay/outlets/webhook';
import { WITHOUT_ENCODER } from '#test/cli';
import { deliveryContract, PATIENT_SENDER } from '#test/delivery-contract';
import { bundleOf, message, obr, obx } from '#test/feed-messages';
import { call, until } from '#test/gateway';
import { sampleStay, stayWith } from '#test/mortality';
import { startEhr, startFhirServer, startReceiver } from '#test/outlet-peers';
import { openTestPlatform } from '#test/platform';
import { startScriptedModel } from '#test/scripted-model';

const ADMIN = 'a'.repeat(24);
const PUBLIC_URL = 'https://consilium.example/icu';
const SERVICE = '/cds-services/consilium-mortality';
let receiver, fhir, ehr, model, platform, stages, gateway, writeBack;
let isModelDown = false;

// Inside a block, so that everything stops before its scratch folder is removed.
describe('the outlets', () => {
  beforeAll(async () => {
    [receiver, fhir, ehr] = [await startReceiver(), await startFhirServer(), await startEhr(PUBLIC_URL)];
    model = await startScriptedModel({ keepCalls: false, fault: () => (isModelDown ? { status: 503 } : undefined) });
    const env = {
      ...{ ...WITHOUT_ENCODER, ...PATIENT_SENDER, ...fhir.env, ...ehr.env, CONSILIUM_LOG_LEVEL: 'silent' },
      ...{ CONSILIUM_WEBHOOK_URL: receiver.url, CONSILIUM_WEBHOOK_SECRET: receiver.secret },
      ...{ CONSILIUM_GATEWAY_PORT: '0', CONSILIUM_GATEWAY_ADMIN_KEY: ADMIN },
      ...{ CONSILIUM_LLM_URL: model.url, CONSILIUM_LLM_MODEL: 'scripted' },
    };
    const set = ['stay.quiet_seconds=0', 'mortality.maxRound=0', 'outlets.systems={EAST: "urn:oid:1.2.3"}'];
    platform = await openTestPlatform({ set }, env, 'service');
    stages = await startStages(platform);
    gateway = await startGateway(platform, { health: stages.health });
    writeBack = await fhirServer.start(platform);
  });
  afterAll(async () => {
    isModelDown = false;
    for (const part of [writeBack, gateway, stages]) await part?.stop();
    await platform?.close();
    for (const peer of [receiver, fhir, ehr]) peer?.stop();
    await model?.stop();
  });

  const api = (path, options = {}) => call(gateway.url, `/v1/${path}`, { key: ADMIN, ...options });
  async function deliberated(body) {
    const { json, text } = await api('cases', { body });
    if (!json.deliberationId) throw new Error(text);
    return platform.deliberations.awaitResult(json.deliberationId);
  }
  async function feed(...messages) {
    for (const body of messages)
      for (const { stayId } of (await api('observations', { body })).json.stays)
        await platform.deliberations.awaitResult(stayId);
  }
  const admitted = (sent) => message('ADT^A01', 0, { ward: 'ICU^1^4', ...sent });
  const potassium = (sent, hour, value) =>
    message('ORU^R01', hour, sent, obr(hour, { 3: `O${hour}` }), obx('2823-3^^LN', value, { 6: 'mmol/L' }));
  const written = (caseId, test = (_resource): unknown => true) =>
    until(async () => ((all) => all.some(test) && all)(await fhir.assessmentsOf(caseId)));
  const atRevision = (revision) => (resource) =>
    resource.identifier.some((it) => it.system === 'urn:consilium:revision' && it.value === String(revision));
  const cds = async (path, body?) => call(gateway.url, path, { body, key: await ehr.tokenFor(path) });
  async function cards(patientId, ...identifier) {
    const prefetch = { patient: { resourceType: 'Patient', id: patientId, identifier } };
    const context = { patientId, userId: 'Practitioner/7' };
    return (await cds(SERVICE, { hook: 'patient-view', hookInstance: 'h', context, prefetch })).json.cards;
  }

  describe('delivery', () => deliveryContract(() => ({ platform, receiver, replicas: [platform] })));

  describe('the webhook and the FHIR server', () => {
    let sender;
    beforeAll(async () => (sender = await webhook.start(platform)));
    afterAll(() => sender.stop());

    it('get each current result, which the server keeps in one valid resource', async () => {
      const stay = { ...sampleStay('cardiac-surgery'), caseId: 'whole', patientId: '4711' };
      const first = await deliberated({ ...stay, patientIdentifiers: [{ value: '4711', authority: 'EAST' }] });
      const [before] = await written('whole');
      expect(before).toMatchObject({
        status: 'final',
        subject: { identifier: { system: 'urn:oid:1.2.3', value: '4711' } },
      });
      expect(before.subject.reference).toBeUndefined();
      expect(before.prediction[0].probabilityDecimal).toBeCloseTo(first.risk * 100, 6);
      expect(before.text.div).toMatch(/The risk of death in hospital is [\d.]+%, which is low/);
      const { data } = await until(() => receiver.taken('whole')[0]);
      expect(data).toMatchObject({ risk: first.risk, revision: 1, trigger: 'submission', report: first.report });
      expect(data.url).toBe(`${PUBLIC_URL}/#/deliberations/${first.deliberationId}`);

      // A token that the server has revoked is replaced.
      fhir.tokens.clear();
      await deliberated({ ...stay, observations: stay.observations.slice(0, 3) });
      const [after, ...doubles] = await written('whole', atRevision(2));
      expect([after.id, after.status, doubles]).toEqual([before.id, 'preliminary', []]);
      expect([after.prediction, after.text.div]).toEqual([undefined, expect.stringContaining('data are insufficient')]);
      const { data: thin } = await until(() => receiver.taken('whole')[1]);
      expect(thin).toMatchObject({
        reliability: 'insufficient',
        summary: expect.stringMatching(/^No risk: insufficient/),
      });
    });

    it('get a critical value while the panel cannot sit, and the API says why it cannot', async () => {
      const sent = { patient: '77^^^NORTH^MR', visit: 'live' };
      isModelDown = true;
      await feed(admitted(sent), potassium(sent, 1, 4.1), potassium(sent, 2, 7.9), potassium(sent, 3, 8.2));
      await api('cases', { body: { ...stayWith({ potassium: [4, 9] }), caseId: 'held', patientId: 'h1' } });
      const alarms = await Promise.all(['live', 'held'].map((caseId) => until(() => receiver.taken(caseId)[0])));
      expect(alarms).toMatchObject([
        { type: 'critical.raised', data: { critical: [{ variable: 'potassium' }], ward: 'ICU', patientId: '77' } },
        { type: 'critical.raised', data: { critical: [{ variable: 'potassium', value: 9 }], urgency: 'now' } },
      ]);
      const [early] = await written('live');
      expect(early).toMatchObject({
        status: 'preliminary',
        note: { 0: { text: expect.stringMatching(/^Critical: Potassium/) } },
      });
      expect(await cards('h1')).toMatchObject([
        { indicator: 'critical', summary: expect.stringContaining('No risk yet') },
      ]);
      const delay = await until(async () => (await api('deliberations/held')).json.delay);
      expect(delay.cause).toBe(`The model endpoint ${model.url} is failing.`);
      expect((await api('deliberations/held/report')).text).toContain(delay.cause);

      isModelDown = false;
      expect(await written('live', atRevision(1))).toMatchObject([{ id: early.id }]);
      await until(() => receiver.taken('live').length > 1 && receiver.taken('held').length > 1);
      // The second high potassium is no new alarm, and neither is the panel's own reading of the first.
      expect(receiver.taken('live').map(({ type }) => type)).toEqual(['critical.raised', 'result.current']);
      expect(receiver.taken('live')[1].data).toMatchObject({ trigger: 'critical' });
      expect((await api('deliberations/held')).json).not.toHaveProperty('delay');
    });

    it("refer to a patient and an encounter whose ids are FHIR's, and say that old data are old", async () => {
      const subject = { reference: 'Patient/p1' };
      const value = { effectiveDateTime: '2024-03-01T11:00:00Z', valueQuantity: { value: 80, unit: '/min' } };
      const code = { coding: [{ system: 'http://loinc.org', code: '8867-4' }] };
      const result = await deliberated(
        bundleOf(
          { resourceType: 'Encounter', id: 'e1', subject, period: { start: '2024-03-01T10:00:00Z' } },
          {
            resourceType: 'Observation',
            status: 'final',
            subject,
            encounter: { reference: 'Encounter/e1' },
            code,
            ...value,
          },
        ),
      );
      const [resource] = await written('e1');
      expect(resource).toMatchObject({ subject, encounter: { reference: 'Encounter/e1' } });
      expect(resource.note[0].text).toMatch(/^This is old.* 2024-03-01 11:00 UTC/);
      const { data } = await until(() => receiver.taken('e1')[0]);
      expect(data).toMatchObject({ old: true, dataAt: '2024-03-01T11:00:00.000Z' });

      await platform.deliberations.withdraw(result.deliberationId, { by: result.deliberationId });
      expect(await written('e1', atRevision(2))).toMatchObject([
        { id: resource.id, status: 'entered-in-error', subject },
      ]);
    });

    it('end on one result where two patients who shared a case id turn out to be one', async () => {
      const send = (...values) =>
        deliberated({
          ...{ ...stayWith(), caseId: 'twins', patientId: values[0] },
          patientIdentifiers: values.map((value) => ({ value, authority: 'NORTH' })),
        });
      for (const value of ['t1', 't2']) await send(value);
      await until(async () => (await fhir.assessmentsOf('twins')).length === 2 && receiver.taken('twins').length === 2);
      const { deliberationId } = await send('t2', 't1');
      const all = await written('twins', ({ status }) => status === 'entered-in-error');
      expect(all.filter(({ status }) => status !== 'entered-in-error')).toHaveLength(1);
      await until(async () => (await api('deliveries')).json.rows.length === 0);
      expect(receiver.taken('twins').map(({ type }) => type)).not.toContain('result.withdrawn');
      expect(receiver.taken('twins').at(-1).data.deliberationId).toBe(deliberationId);
    });

    it('take a result out of the chart of a patient whom its stay was filed under by mistake', async () => {
      const sent = { patient: 'wrong^^^NORTH^MR', visit: 'misfiled' };
      await feed(admitted(sent), potassium(sent, 1, 4.1), message('ADT^A03', 2, sent));
      const [{ id, subject }] = await written('misfiled', atRevision(1));
      expect(subject.identifier.value).toBe('wrong');
      const right = { patient: 'right^^^NORTH^MR', visit: null };
      await feed(message('ADT^A45', 3, right, `MRG|${sent.patient}||||misfiled`));
      const moved = await written('misfiled', (resource) => resource.subject.identifier.value === 'right');
      expect(moved).toMatchObject([{ id }]);
    });

    it('take a fixed bearer token in place of SMART', async () => {
      const { sections } = platform.settings;
      const checkWith = (token) =>
        platform.withSettings(
          { ...platform.settings, sections: { ...sections, fhir: { url: sections.fhir.url, token } } },
          fhirServer.check,
        );
      fhir.tokens.add('fixed');
      expect([...(await checkWith('fixed')), ...(await checkWith('stale'))]).toMatchObject([
        { ok: true },
        { ok: false, detail: 'the FHIR server answered 401' },
      ]);
    });

    it("show an operator the server's reason for a refusal, in the API and the metrics", async () => {
      fhir.refuses = ({ subject }) => subject.identifier?.value === 'stranger';
      await deliberated({ ...stayWith(), caseId: 'unwanted', patientId: 'stranger' });
      const row = await until(async () => (await api('deliveries?state=refused')).json.rows[0]);
      expect(row).toMatchObject({
        outlet: 'fhir',
        caseId: 'unwanted',
        cause: expect.stringMatching(/422: Patient is not known/),
      });
      expect((await call(gateway.url, '/metrics')).text).toContain(
        'consilium_deliveries{outlet="fhir",state="refused"} 1',
      );
      fhir.refuses = () => false;
      expect((await api('deliveries/resend', { body: { outlet: 'fhir', state: 'refused' } })).json).toEqual({
        resent: 1,
      });
      await written('unwanted');
    });

    it('are covered by check, which sends no message', async () => {
      const own = async (host) => (await checkPlatform(host)).filter(({ name }) => /^(webhook|fhir|cds)$/.test(name));
      const count = receiver.attempts.length;
      expect(await own(platform)).toMatchObject([{ ok: true }, { ok: true }, { ok: true }]);
      expect(receiver.attempts).toHaveLength(count);
      const { sections } = platform.settings;
      const faulty = {
        ...sections,
        webhook: { ...sections.webhook, secret: 'x' },
        fhir: { ...sections.fhir, keyId: 'k2' },
      };
      const checks = (host) => Promise.all([webhook.check(host), fhirServer.check(host)]);
      expect((await platform.withSettings({ ...platform.settings, sections: faulty }, checks)).flat()).toMatchObject([
        { ok: false, detail: expect.stringContaining('CONSILIUM_WEBHOOK_SECRET') },
        { ok: false, detail: expect.stringContaining('invalid_client') },
      ]);
    });
  });

  it('gives a result as FHIR to who asks, as a percentage, while the released form keeps its fraction', async () => {
    const result = await deliberated({ ...sampleStay('cardiac-surgery'), caseId: 'asked', patientId: 'm9' });
    const asked = (accept) => api('deliberations/asked', { headers: { accept } });
    const { json, headers } = await asked('application/fhir+json');
    expect(headers['content-type']).toMatch(/^application\/fhir\+json/);
    fhir.validate(json);
    expect((await asked('application/json, application/fhir+json;q=0.5')).json.risk).toBe(result.risk);
    const gist = ({ entry: [{ resource }] }: any) => [
      resource.prediction[0].probabilityDecimal,
      resource.subject.reference,
    ];
    expect(gist(json)).toEqual([expect.closeTo(result.risk * 100, 6), undefined]);
    expect(gist(await fhirBundleOf(platform, result, 'released'))).toEqual([result.risk, 'Patient/m9']);
    const settings = {
      ...platform.settings,
      sections: { ...platform.settings.sections, fhir: { probability: 'percent' } },
    };
    const alike = Object.create(platform, { settings: { value: settings } });
    expect(await fhirBundleOf(alike, result, 'released')).toEqual(json);
  });

  describe('CDS Hooks', () => {
    const mrn = (value, more = {}) => ({ system: 'http://ehr.example/mrn', value, ...more });

    it("takes the EHR's token on its own routes, once, and no other token", async () => {
      const statusWith = async (key, path = '/cds-services') => (await call(gateway.url, path, { key })).status;
      const tokenWith = (...how) => ehr.tokenFor('/cds-services', ...how);
      const token = await tokenWith();
      expect((await call(gateway.url, '/cds-services', { key: token })).json.services).toMatchObject([
        { id: 'consilium-mortality', hook: 'patient-view' },
      ]);
      const refused = [
        ...[undefined, token, await ehr.tokenFor(SERVICE), await tokenWith({ iss: 'other' })],
        ...[await tokenWith({ exp: 1 }), await tokenWith({ exp: undefined }), await tokenWith({ jti: undefined })],
        await tokenWith({}, generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey),
        await tokenWith({}, Buffer.alloc(48), 'HS384'),
      ];
      for (const key of refused) expect(await statusWith(key)).toBe(401);
      expect(await statusWith(await ehr.tokenFor('/v1/stays'), '/v1/stays')).toBe(401);
      expect((await cds(SERVICE, { hook: 'order-sign', context: {} })).status).toBe(422);
    });

    it('finds a stay that came by HL7, logs the reader, records feedback once, and ends with the discharge', async () => {
      const sent = { patient: 'A5^^^NORTH^MR', visit: '[x](y)`' };
      await feed(admitted(sent), potassium(sent, 2, 7.9));
      const { deliberationId } = await platform.deliberations.awaitResult(
        await platform.deliberations.resolve(sent.visit),
      );
      expect(await cards('fhir-id')).toEqual([]);
      const [card] = await cards('fhir-id', mrn('A5'));
      expect(card).toMatchObject({
        indicator: 'critical',
        links: [{ url: `${PUBLIC_URL}/#/ward/stay?caseId=%5Bx%5D%28y%29%60` }],
      });
      expect(card.summary).toBe('Critical: Potassium 7.9 mmol/L. No risk: insufficient data. Data 0 min old.');
      expect(card.detail).toContain('Case `[x](y) ` of patient `A5`.');
      expect(card.detail).not.toContain('%');

      const overrideReason = { reason: { code: 'known', display: 'Already treated' } };
      const feedback = [
        { card: card.uuid, outcome: 'overridden', overrideReason, outcomeTimestamp: '2026-03-01T03:00:00Z' },
      ];
      for (let sent = 0; sent < 2; sent++) expect((await cds(`${SERVICE}/feedback`, { feedback })).status).toBe(200);
      const unknown = [{ card: crypto.randomUUID(), outcome: 'accepted' }];
      expect((await cds(`${SERVICE}/feedback`, { feedback: unknown })).status).toBe(404);
      expect((await platform.deliberations.view(deliberationId)).reviews).toMatchObject([
        { decision: 'override', reviewer: '(EHR)', note: expect.stringContaining('Already treated') },
      ]);
      const { rows } = (await api('accesses?patientId=A5')).json;
      expect(rows).toContainEqual(
        expect.objectContaining({ actor: '(EHR), for Practitioner/7', action: 'cds card', deliberationId }),
      );

      await feed(message('ADT^A03', 4, sent));
      expect(await cards('fhir-id', mrn('A5'))).toEqual([]);
    });

    it('gives no card for a number that two patients have, unless its authority tells them apart', async () => {
      for (const site of ['EAST', 'WEST'])
        await feed(admitted({ patient: `9^^^${site}^MR`, visit: site, facility: site }));
      expect(await cards('9')).toEqual([]);
      expect(await cards('x', mrn('9', { system: 'urn:oid:1.2.3' }))).toMatchObject([
        { detail: expect.stringContaining('`EAST`') },
      ]);
    });

    it("gives no card by a number alone where the chart's patient was born on another day", async () => {
      await feed(admitted({ patient: 'B6^^^NORTH^MR', visit: 'namesake', born: '19500101' }));
      const countFor = async (birthDate) => {
        const patient = { resourceType: 'Patient', identifier: [mrn('B6')], gender: 'female', birthDate };
        const body = { hook: 'patient-view', context: { patientId: 'x' }, prefetch: { patient } };
        return (await cds(SERVICE, body)).json.cards.length;
      };
      expect([await countFor('1950-01-01'), await countFor('1950-01-02')]).toEqual([1, 0]);
    });

    it('gives the risk of a whole case for two days', async () => {
      const result = await deliberated({ ...sampleStay('cardiac-surgery'), caseId: 'recent', patientId: 'r1' });
      const [card] = await cards('r1');
      expect(card.summary).toContain(`Risk of death ${Number((result.risk * 100).toFixed(1))}% (low).`);
      const later = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 49 * 3_600_000);
      const body = { hook: 'patient-view', context: { patientId: 'r1' } };
      const { json } = await call(gateway.url, SERVICE, { key: ADMIN, body }).finally(() => later.mockRestore());
      expect(json).toEqual({ cards: [] });
    });
  });
});
