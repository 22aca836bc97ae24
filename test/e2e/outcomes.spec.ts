import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readCases, readLabels } from '#ehr';
import { auroc, mean } from '#evaluation/pure';
import { startGateway } from '#gateway';
import { outcomesFromLabels } from '#outcome/host/from-labels';
import { acceptOutcomes } from '#outcome/host/record';
import { readRecorded } from '#outcome/host/recorded';
import type { Platform } from '#platform';
import { telemetry } from '#platform/monitoring/telemetry';
import { trainingCohort } from '#research/recorded/cohort';
import { recalibrate } from '#research/recorded/recalibrate';
import { startStages } from '#stages';
import { WITHOUT_ENCODER } from '#test/cli';
import { scratchFolder } from '#test/data-folder';
import { bundleOf, hl7At, isoAt, message, pulse, segment } from '#test/feed-messages';
import { call } from '#test/gateway';
import { openTestPlatform } from '#test/platform';
import { syntheticCohort } from '#test/synthetic-cohort';
import { gatewayDestination } from '../../apps/cli/src/submit/gateway-destination';
import { sendCases } from '../../apps/cli/src/submit/send-cases';

let platform: Platform;
let stages: Awaited<ReturnType<typeof startStages>>;
let gateway: Awaited<ReturnType<typeof startGateway>>;

beforeAll(async () => {
  const env = { ...WITHOUT_ENCODER, CONSILIUM_GATEWAY_PORT: '0', CONSILIUM_LOG_LEVEL: 'silent' };
  platform = await openTestPlatform({ set: ['stay.quiet_seconds=0', 'mortality.convene=never'] }, env, 'service');
  stages = await startStages(platform);
  gateway = await startGateway(platform, { health: stages.health });
});

afterAll(async () => {
  await gateway.stop();
  await stages.stop();
  await platform.close();
});

const post = (path: string, body: unknown) => call(gateway.url, `/v1/${path}`, { body });
const state = async (body: unknown) => (await post('outcomes', body)).json.outcomes;
const evaluation = async (query = '') => (await call(gateway.url, `/v1/outcomes/evaluation${query}`)).json;
const stayOf = async (caseId: string) => (await readRecorded(platform)).stays.find((it) => it.caseId === caseId);

async function serve(stay: object | string) {
  const { deliberationId } = (await post('cases', stay)).json;
  return platform.deliberations.awaitResult(deliberationId);
}

async function feed(...messages: (string | object)[]) {
  for (const sent of messages) {
    const { status, json } = await post('observations', sent);
    expect(status).toBe(202);
    for (const { stayId } of json.stays) {
      const { deliberations } = (await platform.deliberations.awaitResult(stayId)) as any;
      for (const { deliberationId } of deliberations) await platform.deliberations.awaitResult(deliberationId);
    }
  }
}

const aCase = (caseId: string, more = {}) => ({ ...syntheticCohort(1, caseId)[0].stay, caseId, ...more });
const adt = (event: string, hour: number, visit: string, pv1 = {}, pid = {}) =>
  `MSH|^~\\&|APP|H|||${hl7At(hour)}||ADT^${event}|1|P|2.6\r${segment('PID', { 3: `of-${visit}`, ...pid })}\r${segment('PV1', { 19: visit, ...pv1 })}\r`;
const hl7Stay = (visit: string, hours: number[]) => [
  adt('A01', 0, visit, { 3: 'MICU' }),
  ...hours.map((hour) => pulse(hour, 80, { visit, patient: `of-${visit}` })),
];

it('scores what was served, once a stay, and shows what it left out', async () => {
  const cohort = syntheticCohort(9).map(({ stay, died }, index) => ({
    stay: { ...stay, profile: { ...stay.profile, ward: index < 5 ? 'North' : 'South' } },
    died,
  }));
  const risks = await Promise.all(cohort.map(async ({ stay }) => (await serve(stay)).risk as number));
  await serve({ ...cohort[0].stay, atHour: 24 });
  await serve({ ...cohort[0].stay, atHour: 72 });
  const thin = await serve({ caseId: 'thin', observations: [{ variable: 'heart_rate', hour: 1, value: 80 }] });
  const known = cohort.slice(0, 8).map(({ stay, died }) => ({ caseId: stay.caseId, died }));
  await state([...known, { caseId: 'thin', died: false }, { caseId: 'never-seen', died: true }]);
  await serve({ ...cohort[1].stay, observations: cohort[0].stay.observations });

  const [died, scored] = [
    [...known.map((it) => it.died), false],
    [...risks.slice(0, 8), thin.risk as number],
  ];
  const all = await evaluation();
  expect(all).toMatchObject({
    cases: 9,
    deaths: 2,
    auroc: auroc(died, scored),
    meanRisk: expect.closeTo(mean(scored), 9),
  });
  expect(all.counts).toMatchObject({ pending: 1, pendingMeanRisk: risks[8], lateResults: 1, waiting: 1 });
  expect(thin.reliability).toBe('insufficient');
  expect(all.counts.insufficient).toBeGreaterThan(0);
  const sizes = (groups) => Object.fromEntries(groups.map(({ name, cases }) => [name, cases]));
  expect(sizes(all.byHour)).toEqual({ 'hour 6': 1, 'hour 24': 1, 'hour 48': 8, 'hour 72': 1 });
  expect(sizes(all.byWard)).toEqual({ North: 5, South: 3, unknown: 1 });
  expect(all.byMonth).toMatchObject([{ cases: 9, pending: 1 }]);
  expect(JSON.stringify(all)).not.toMatch(/stay-\d/);
  expect(await evaluation('?ward=South')).toMatchObject({ cases: 3, counts: { pending: 1, waiting: 0 } });
  expect(await evaluation('?until=2020-01-01T00:00:00Z')).toMatchObject({ cases: 0, auroc: null });

  const metrics = await (await platform.use(telemetry)).registry.metrics();
  expect(metrics).toContain('consilium_outcome_stays{outcome="died"} 2');
  expect(metrics).toContain(`consilium_outcome_expected_deaths{outcome="pending"} ${risks[8]}`);
  expect(metrics).not.toContain('workflow="outcome"');
});

it('reads the same from results that have no card, as those of the first release', async () => {
  const before = await readRecorded(platform);
  await (await platform.log()).dataSource.query(`UPDATE streams SET card = NULL WHERE workflow = 'mortality'`);
  expect(await readRecorded(platform)).toEqual(before);
});

it('gives training and recalibration the same stays, each as its headline result saw it', async () => {
  const [notices, read] = [[], []];
  const options = {
    selection: { wards: ['North', 'South'] },
    progress: () => () => undefined,
    notice: (text) => notices.push(text),
    logRead: async (ids) => void read.push(...ids),
  };
  const stays = await (await trainingCohort(platform, options)).readStays();
  expect(stays.map(({ stay, outcome }) => [stay.observations, outcome.died])).toEqual(
    syntheticCohort(8).map(({ stay, died }) => [stay.observations, died]),
  );
  expect([notices, read.length]).toEqual([[expect.stringContaining('1 stay left out for want of an outcome')], 8]);
  const out = join(scratchFolder(), 'bundle');
  await expect(recalibrate(platform, { ...options, out, seed: 1 })).rejects.toThrow(/100 deaths.* 2 and 6/);
  expect(existsSync(out)).toBe(false);
});

it('lets an outcome wait for its case, which it does not stand in for, and takes corrections', async () => {
  expect(await state({ caseId: 'early', died: true })).toMatchObject([{ status: 'recorded', waiting: true }]);
  expect((await call(gateway.url, '/v1/deliberations/early')).status).toBe(404);
  const { deliberationId } = await serve(aCase('early'));
  await serve(aCase('early', { profile: { age: 99 } }));
  expect(await stayOf('early')).toMatchObject({ isRetrospective: true, headline: { deliberationId }, lateResults: 1 });
  const receipts = await state([true, false, true, false].map((died) => ({ caseId: 'early', died })));
  expect(receipts.map(({ status }) => status)).toEqual(['unchanged', 'corrected', 'corrected', 'corrected']);
  expect((await stayOf('early')).outcome.died).toBe(false);
  await state({ caseId: 'early', withdrawn: true });
  expect((await stayOf('early')).outcome).toBeUndefined();
});

it.each([
  ['not json', /not JSON/],
  [{ caseId: 'bad' }, /died: must be true or false/],
  [
    [
      { caseId: 'bad', died: true },
      { caseId: 'worse', died: 'maybe' },
    ],
    /Outcome 2, died/,
  ],
  [{ caseId: 'bad\0', died: true }, /caseId/],
  [{ caseId: 'bad', died: true, at: 'yesterday' }, /at/],
])('refuses %j, and stores nothing of it', async (body, cause) => {
  const { status, json } = await post('outcomes', body);
  expect([status, json.detail]).toEqual([422, expect.stringMatching(cause)]);
  expect((await platform.deliberations.list({ workflow: 'outcome', caseId: 'bad' })).rows).toEqual([]);
});

it("takes HL7's discharge from the feed, scores no result made after it, and follows its cancellation", async () => {
  await feed(...hl7Stay('h1', [1, 24, 25, 30]), adt('A03', 31, 'h1', { 36: '20' }));
  const stay = await stayOf('h1');
  expect(stay).toMatchObject({
    outcome: { died: true },
    isRetrospective: false,
    headline: { hour: 24 },
    lateResults: 1,
  });
  await feed(adt('A13', 32, 'h1'), adt('A03', 31, 'h1', { 36: '20' }));
  expect((await stayOf('h1')).outcome).toBeUndefined();
  await feed(message('ADT^A31', 33, { patient: 'of-h1', visit: null }).replace(/\r$/, `${'|'.repeat(12)}Y\r`));
  expect((await stayOf('h1')).outcome).toMatchObject({ died: true, basis: 'indicator' });
});

it("gives a FHIR hospital stay's end to the ICU stay in it, and not the end of that", async () => {
  const subject = { reference: 'Patient/fp' };
  const ended = (id: string, end: number, code: string, more = {}) => ({
    ...{ resourceType: 'Encounter', id, subject, status: 'finished', period: { start: isoAt(0), end: isoAt(end) } },
    ...{ hospitalization: { dischargeDisposition: { coding: [{ code }] } }, ...more },
  });
  const icu = ended('f-icu', 60, 'other-hcf', { type: [{ text: 'ICU' }], partOf: { reference: 'Encounter/f-all' } });
  const value = {
    ...{ resourceType: 'Observation', status: 'final', subject, effectiveDateTime: isoAt(1) },
    ...{ code: { coding: [{ system: 'http://loinc.org', code: '8867-4' }] }, valueQuantity: { value: 80 } },
  };
  await serve(bundleOf(icu, value));
  expect((await stayOf('f-icu')).outcome).toBeUndefined();
  await feed(ended('f-all', 200, 'exp'));
  expect(await stayOf('f-icu')).toMatchObject({ outcome: { died: true }, headline: {} });
});

it('takes the outcome of a whole case, and scores it only where it outlasted its window', async () => {
  await serve([...hl7Stay('long', [1, 47, 59]), adt('A03', 60, 'long', { 36: '20' })].join(''));
  await serve([...hl7Stay('short', [1, 9]), adt('A03', 10, 'short', { 36: '20' })].join(''));
  expect(await stayOf('long')).toMatchObject({ outcome: { died: true }, headline: { hour: 47 } });
  expect(await stayOf('short')).toMatchObject({ outcome: { died: true }, headline: undefined });
});

it('gets the outcome of a file that `submit` sends', async () => {
  const file = join(scratchFolder(), 'stay.hl7');
  writeFileSync(file, [...hl7Stay('sent', [1, 47]), adt('A03', 60, 'sent', { 36: '50' })].join(''));
  const destination = gatewayDestination({
    ...platform.settings,
    gateway: { ...platform.settings.gateway, url: gateway.url },
  });
  await sendCases(readCases([file]), destination, { wait: true }, { add: async () => undefined } as never);
  expect(await stayOf('sent')).toMatchObject({ outcome: { died: false, at: Date.parse(isoAt(60)) }, headline: {} });
});

it('records no outcome of a case that its sender may not send', async () => {
  const body = Buffer.from([...hl7Stay('barred', [1]), adt('A03', 60, 'barred', { 36: '20' })].join(''));
  const vet = () => Promise.reject(new Error('not yours'));
  await expect(platform.workflows.get('mortality').readMessage(body, platform, { vet })).rejects.toThrow('not yours');
  expect((await platform.deliberations.list({ workflow: 'outcome', caseId: 'barred' })).rows).toEqual([]);
});

it('keeps apart two patients who share a case id', async () => {
  for (const patientId of ['one', 'two']) await serve(aCase('shared', { patientId }));
  await state([{ caseId: 'shared', died: false }]);
  const outcomes = async () =>
    (await readRecorded(platform)).stays.filter((it) => it.caseId === 'shared').map((it) => it.outcome?.died);
  expect(await outcomes()).toEqual([undefined, undefined]);
  await state(['one', 'two'].map((patientId) => ({ caseId: 'shared', patientId, died: patientId === 'two' })));
  expect(await outcomes()).toEqual([false, true]);
});

it('files a label under the case whose encounter it names', async () => {
  await serve(aCase('by-encounter', { encounterId: 'E9' }));
  const file = join(scratchFolder(), 'labels.csv');
  writeFileSync(file, 'encounter_id,died\nE9,1\nE10,0\n');
  expect(await outcomesFromLabels(platform, await readLabels(file))).toEqual([
    { caseId: 'by-encounter', died: true },
    { caseId: 'E10', died: false },
  ]);
});

it("files each patient's label under their part of a shared case id", async () => {
  for (const patientId of ['left', 'right']) await serve(aCase('halved', { patientId }));
  const file = join(scratchFolder(), 'labels.csv');
  writeFileSync(file, 'patient_id,died\nleft,1\nright,0\n');
  expect(await outcomesFromLabels(platform, await readLabels(file))).toEqual([
    { caseId: 'halved', patientId: 'left', died: true },
    { caseId: 'halved', patientId: 'right', died: false },
  ]);
});

it.each([
  ['encounter', { caseId: 'E-encounter' }],
  ['patient', { caseId: 'P-patient', patientId: 'P-patient' }],
])("withdraws a label that waits under its case's %s, until a later one comes", async (caseId, ids) => {
  await state({ ...ids, died: true });
  await serve(aCase(caseId, { patientId: `P-${caseId}`, encounterId: `E-${caseId}` }));
  const { waiting } = await readRecorded(platform);
  for (const died of [true, false]) {
    await state({ ...ids, died });
    expect((await stayOf(caseId)).outcome.died).toBe(died);
    expect(await state({ caseId, withdrawn: true })).toMatchObject([{ status: 'recorded' }]);
    expect((await stayOf(caseId)).outcome).toBeUndefined();
  }
  expect((await readRecorded(platform)).waiting).toBe(waiting);
});

it("withdraws one ICU stay's outcome, and leaves that of another in its hospital stay", async () => {
  await state({ caseId: 'E-both', died: true });
  for (const caseId of ['icu-1', 'icu-2']) await serve(aCase(caseId, { encounterId: 'E-both' }));
  await state([
    { caseId: 'icu-1', died: false },
    { caseId: 'icu-1', withdrawn: true },
  ]);
  expect([(await stayOf('icu-1')).outcome, (await stayOf('icu-2')).outcome.died]).toEqual([undefined, true]);
  expect(await state({ caseId: 'mistyped', withdrawn: true })).toEqual([
    { caseId: 'mistyped', status: 'unchanged', waiting: true },
  ]);
});

it('erases an outcome with its patient, takes it no more, and verifies', async () => {
  const sentAt = new Date();
  await serve(aCase('gone', { patientId: 'forgotten' }));
  const [{ outcomeId }] = await state({ caseId: 'gone', died: true });
  await platform.audit.erase({ patientId: 'forgotten' }, 'test');
  expect((await platform.deliberations.result(outcomeId)).status).toBe('erased');
  expect(await stayOf('gone')).toBeUndefined();
  expect(await state({ caseId: 'gone', died: true })).toEqual([{ caseId: 'gone', status: 'erased' }]);
  const late = Buffer.from('{"caseId": "another", "patientId": "forgotten", "died": true}');
  expect((await acceptOutcomes(platform, late, { sentAt })).outcomes).toMatchObject([{ status: 'erased' }]);
  const cards = await (await platform.log()).dataSource.query(`SELECT card FROM streams WHERE status = 'erased'`);
  expect(cards).toEqual([{ card: null }, { card: null }]);
  expect((await platform.audit.verify()).problems).toEqual([]);
});

it("gives an outcome that waits under an encounter's id to its case, erases it, and takes it no more", async () => {
  const [{ outcomeId }] = await state(['E20', 'E21'].map((caseId) => ({ caseId, died: true })));
  await serve(aCase('awaited', { patientId: 'visitor', encounterId: 'E20' }));
  // Here the encounter's id is also that of somebody else's case.
  await serve(aCase('unrelated', { patientId: 'visitor', encounterId: 'E21' }));
  await serve(aCase('E21'));
  expect([(await stayOf('awaited')).outcome?.died, (await stayOf('unrelated')).outcome]).toEqual([true, undefined]);

  const { beyondReach } = await platform.audit.erase({ patientId: 'visitor' }, 'test');
  expect(beyondReach).toContainEqual(expect.stringContaining('few-shot'));
  expect((await platform.deliberations.result(outcomeId)).status).toBe('erased');
  expect((await stayOf('E21')).outcome.died).toBe(true);
  const nightly = [{ caseId: 'E20' }, { caseId: 'visitor', patientId: 'visitor' }, { caseId: 'E21' }];
  const receipts = await state(nightly.map((ids) => ({ ...ids, died: true })));
  expect(receipts.map(({ status }) => status)).toEqual(['erased', 'erased', 'unchanged']);
});
