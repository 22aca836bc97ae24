import { readFileSync } from 'node:fs';
import { readMessage } from '#ehr';
import { attachFault, ErasedError, InputError } from '#engine';
import { startGateway } from '#gateway';
import type { Platform } from '#platform';
import { startStages } from '#stages';
import { listStays, showStay } from '#stay/host/board';
import { acceptFragment } from '#stay/host/feed';
import { WITHOUT_ENCODER } from '#test/cli';
import { feedFixture, message, pulse } from '#test/feed-messages';
import { call } from '#test/gateway';
import { openTestPlatform } from '#test/platform';
import { eventually, gate } from '#test/stack';

let platform: Platform;
let stages: Awaited<ReturnType<typeof startStages>>;

beforeAll(async () => {
  const env = { ...WITHOUT_ENCODER, CONSILIUM_GATEWAY_PORT: '0', CONSILIUM_LOG_LEVEL: 'silent' };
  platform = await openTestPlatform({ set: ['stay.quiet_seconds=0'] }, env);
  stages = await startStages(platform);
});

afterAll(async () => {
  await stages.stop();
  await platform.close();
});

const bytesOf = (sent: string | object) => Buffer.from(typeof sent === 'string' ? sent : JSON.stringify(sent));

/** The stays that the messages went to, once nothing more is due. */
async function feed(...messages: (string | object)[]) {
  const stayIds = new Map<string, string>();
  for (const sent of messages)
    for (const { caseId, stayId } of (await acceptFragment(platform, bytesOf(sent))).stays) stayIds.set(caseId, stayId);
  for (const stayId of stayIds.values()) await platform.deliberations.awaitResult(stayId);
  return Promise.all([...stayIds.keys()].map((caseId) => showStay(platform, caseId)));
}

const oneByOne = (name: string) => feedFixture(name).split(name.endsWith('.hl7') ? /(?=MSH\|)/ : /\n(?=.)/);
const valuesOf = ({ observations }) => observations.map(({ hour, value }) => `${hour}=${value}`);
const charted = (caseId, variable, value, more = {}) => ({
  caseId,
  observations: [{ variable, hour: 1, value }],
  ...more,
});

it.each([
  ['hl7-a40-merge.hl7', { 'V-a40': ['2=90', '4=150'] }],
  ['hl7-two-authorities.hl7', { '5': ['2=60'], '5@SOUTH': ['0=160'] }],
  ['hl7-a12-cancel-transfer.hl7', { 'V-a12': ['1=150'] }],
  ['fhir-live-encounter-update.ndjson', { E: ['2=150'] }],
])('reads %s message by message as its file is read', async (name, expected) => {
  const stays = await feed(...oneByOne(name));
  expect(Object.fromEntries(stays.map((stay) => [stay.caseId, valuesOf(stay)]))).toEqual(expected);
  expect((await readMessage(bytesOf(feedFixture(name)))).map(valuesOf)).toEqual(stays.map(valuesOf));
});

it('finds a patient by a retired id, and erases them from the board', async () => {
  const merge = message('ADT^A40', 3, { patient: 'kept', visit: null }, 'MRG|retired');
  const admission = message('ADT^A01', 0, { patient: 'retired', visit: 'merged', ward: 'CCU^1^2' });
  const [stay] = await feed(admission, merge, pulse(4, 99, { patient: 'kept', visit: null }));
  expect(stay).toMatchObject({ caseId: 'merged', patientId: 'kept', ward: 'CCU', observations: [{ value: 99 }] });
  await platform.audit.erase({ patientId: 'retired' }, 'test');
  expect((await listStays(platform, { ward: 'CCU' })).rows).toEqual([]);
  await expect(showStay(platform, 'merged')).rejects.toThrow('no live stay');
});

it("drops an erased patient's earlier message for a visit that the log never had", async () => {
  const sentAt = new Date(Date.now() - 1000);
  await feed(pulse(1, 80, { patient: 'gone^^^NORTH', visit: 'first' }));
  await platform.audit.erase({ patientId: 'NORTH|gone' }, 'test');
  const late = (patient: string) =>
    acceptFragment(platform, bytesOf(pulse(2, 80, { patient, visit: 'second' })), { sentAt });
  await expect(late('gone^^^NORTH')).rejects.toThrow(ErasedError);
  expect((await late('gone^^^SOUTH')).stays).toHaveLength(1);
});

it("refuses another patient's message under a hospital's own visit number, and all that came with it", async () => {
  await feed(pulse(1, 80, { patient: 'a', visit: 'taken' }));
  const both = pulse(1, 80, { patient: 'c', visit: 'innocent' }) + pulse(2, 80, { patient: 'b', visit: 'taken' });
  await expect(feed(both)).rejects.toThrow(InputError);
  await expect(showStay(platform, 'innocent')).rejects.toThrow('no live stay');
});

it('takes a result that came before its merge once it is sent again', async () => {
  const early = pulse(2, 150, { patient: 'new-id', visit: 'hasty' });
  await feed(pulse(1, 90, { patient: 'old-id', visit: 'hasty' }));
  await expect(feed(early)).rejects.toThrow('send it again after the merge');
  const [stay] = await feed(message('ADT^A40', 3, { patient: 'new-id', visit: null }, 'MRG|old-id'), early);
  expect(valuesOf(stay!)).toEqual(['0=90', '1=150']);
});

it("gives a visit its patient's results after a merge, though one with no visit number came before that", async () => {
  const [old, merged] = [
    { patient: 'first-id', visit: 'overtaken' },
    { patient: 'second-id', visit: null },
  ];
  const early = pulse(2, 150, merged);
  await feed(message('ADT^A01', 0, { ...old, ward: 'MICU' }), pulse(1, 90, old), early);
  await feed(message('ADT^A40', 3, merged, 'MRG|first-id'), pulse(4, 99, merged), early);
  expect(valuesOf((await showStay(platform, 'overtaken'))!)).toEqual(['1=90', '2=150', '4=99']);
});

it('joins two open stays whose visits are merged, as their file does', async () => {
  const [first, second] = ['former', 'present'].map((visit) => ({ patient: 'twice', visit, ward: 'SICU' }));
  const merge = message('ADT^A42', 3, second, 'MRG|twice||||former');
  const before = [message('ADT^A01', 0, first), pulse(1, 190, first), pulse(2, 95, second)];
  const after = [merge, pulse(4, 70, first), pulse(5, 75, second), merge];
  const [{ deliberations }] = await feed(...before);
  await feed(...after);

  const [file] = await readMessage(bytesOf([...before, ...after].join('')));
  const [former, present] = await Promise.all(['former', 'present'].map((caseId) => showStay(platform, caseId)));
  expect([valuesOf(present!), valuesOf(file!)]).toEqual(Array(2).fill(['1=190', '2=95', '4=70', '5=75']));
  expect((await listStays(platform, { ward: 'SICU' })).rows).toMatchObject([{ caseId: 'present' }]);
  expect(former!.warnings).toContainEqual(expect.stringContaining('merged into present'));
  expect(await platform.deliberations.awaitResult(deliberations[0].deliberationId)).toMatchObject({ withdrawn: true });
  expect(await platform.audit.verify({ ids: [former!.stayId, present!.stayId] })).toMatchObject({ ok: true });
});

it('completes a message for two stays that was cut short, and doubles nothing', async () => {
  const [, { stayId }] = await feed(
    { caseId: 'left', profile: { age: 60 } },
    { caseId: 'right', profile: { age: 60 } },
  );
  const both = ['left', 'right'].map((caseId) => charted(caseId, 'lactate', 2, { deliberate: true }));
  const detach = attachFault('append.before', (id) => {
    if (id === stayId) throw new Error('the database went away');
  });
  await expect(feed(both).finally(detach)).rejects.toThrow('went away');
  await platform.deliberations.awaitResult((await showStay(platform, 'left')).stayId);

  const once = { observations: [{ value: 2 }], deliberations: [{ trigger: 'request' }] };
  const stays = await feed(both);
  expect(stays).toMatchObject([once, once]);
  expect(stays[0]!.warnings).toEqual(stays[1]!.warnings);
});

it("shows new critical values while the panel's corpus is not ready, and calls the panel once it is", async () => {
  const { deliberations } = platform;
  const [corpus, pins] = [gate(), deliberations.pins.bind(deliberations)];
  const slow = jest.spyOn(deliberations, 'pins').mockImplementation(async (workflow) => {
    if (workflow === 'mortality') await corpus.opened;
    return pins(workflow);
  });
  const shown = (count: number) =>
    eventually('the row', async () => (await showStay(platform, 'slow')).critical.length === count, { everyMs: 20 });
  try {
    await acceptFragment(platform, bytesOf(charted('slow', 'potassium', 9)));
    await shown(1);
    await acceptFragment(platform, bytesOf(charted('slow', 'sodium', 110)));
    await shown(2);
    expect((await showStay(platform, 'slow')).deliberations).toEqual([]);
  } finally {
    corpus.open();
    slow.mockRestore();
  }
  await platform.deliberations.awaitResult((await showStay(platform, 'slow')).stayId);
  expect((await showStay(platform, 'slow')).deliberations).toMatchObject([{ trigger: 'critical' }]);
});

it('still calls the last panel of a stay that ends while the search server is away', async () => {
  const { deliberations } = platform;
  const pins = deliberations.pins.bind(deliberations);
  let refusals = 2;
  const away = jest.spyOn(deliberations, 'pins').mockImplementation(async (workflow) => {
    if (workflow === 'mortality' && refusals-- > 0) throw new Error('the search server is unreachable');
    return pins(workflow);
  });
  const [stay] = await feed(charted('leaving', 'sodium', 140, { discharged: true })).finally(() => away.mockRestore());
  expect([refusals < 0, stay!.deliberations]).toMatchObject([true, [{ trigger: 'discharge' }]]);
});

it('gives a collapse on day 5 the risk of its file, and makes that the current result', async () => {
  const { observations, ...stay } = JSON.parse(readFileSync('test/fixtures/clinical/day5.json', 'utf8'));
  const part = (isIn) => ({ ...stay, observations: observations.filter(({ hour }) => isIn(hour)) });
  const [live] = await feed(
    part((hour) => hour <= 48),
    part((hour) => hour > 48),
  );
  const last = await platform.deliberations.awaitResult(live!.deliberations.at(-1)!.deliberationId);
  const [file] = await readMessage(bytesOf({ ...stay, observations, atHour: 'latest' }));
  const { expertsRisk, risk } = await platform.deliberations.deliberate('mortality', file, { purpose: 'evaluation' });

  expect(live).toMatchObject({ hour: file!.atHour, risk: expertsRisk, riskBand: 'high', urgency: 'now' });
  expect(last).toMatchObject({ risk, fromHour: file!.fromHour, revision: expect.any(Number) });
  expect(live!.trajectory).toHaveLength(new Set(observations.map(({ hour }) => Math.floor(hour))).size);
  expect(await platform.audit.verify({ ids: [live!.stayId] })).toMatchObject({ ok: true, derived: 1 });
});

it('leaves one current result where a version shows two patients of a case id to be one', async () => {
  const serve = async (value: number, ...ids: string[]) => {
    const patient = { patientId: ids[0], patientIdentifiers: ids.map((id) => ({ value: id })) };
    const [read] = await readMessage(bytesOf(charted('twins', 'lactate', value, patient)));
    return platform.deliberations.deliberate('mortality', read);
  };
  const [hers, his] = [await serve(1, 'x'), await serve(2, 'y')];
  const merged = await serve(3, 'y', 'x');
  const { dataSource } = await platform.log();
  const standing = 'SELECT stream_id FROM current_results WHERE stream_id = ANY($1::uuid[])';
  const ids = [hers, his, merged].map(({ deliberationId }) => deliberationId!);

  expect([hers.revision, his.revision, merged.revision]).toEqual([1, 1, 3]);
  expect(await dataSource.query(standing, [ids])).toEqual([{ stream_id: ids[2] }]);
  expect(await platform.deliberations.result(ids[0]!)).toMatchObject({ supersededBy: ids[2] });
});

it('lists the open stays of a ward page by page, urgent first and then by risk', async () => {
  const inBed = (age) => ({ profile: { ward: 'North', bed: `${age}`, age } });
  await feed(
    charted('young', 'heart_rate', 80, inBed(20)),
    charted('urgent', 'potassium', 6.9, inBed(21)),
    charted('old', 'heart_rate', 80, inBed(90)),
    charted('gone', 'heart_rate', 80, { ...inBed(50), discharged: true }),
  );
  const first = await listStays(platform, { ward: 'North', limit: 2 });
  const second = await listStays(platform, { ward: 'North', limit: 2, cursor: first.nextCursor });
  expect([...first.rows, ...second.rows].map(({ caseId }) => caseId)).toEqual(['urgent', 'old', 'young']);
  expect(first.rows[0]).toMatchObject({ bed: '21', critical: [{ variable: 'potassium', value: 6.9, hour: 1 }] });
  expect(second.nextCursor).toBeUndefined();
});

it('withdraws the result of a stay whose only value is cancelled', async () => {
  const cancelled = { variable: 'lactate', hour: 1, value: 2, status: 'cancelled' };
  const [stay] = await feed(charted('slip', 'lactate', 2, { deliberate: true }));
  const { deliberationId } = stay!.deliberations[0]!;
  await platform.deliberations.awaitResult(deliberationId);
  expect(await feed({ caseId: 'slip', observations: [cancelled] })).toMatchObject([{ risk: undefined }]);
  expect(await platform.deliberations.result(deliberationId)).toMatchObject({ withdrawn: true });
});

it('continues a long stay in a new stream, verifies both, and erases both', async () => {
  const observations = Array.from({ length: 50_000 }, (_, tick) => ({
    variable: 'heart_rate',
    hour: tick / 1e5,
    value: 80,
  }));
  const [before] = await feed({ caseId: 'long', observations, profile: { ward: 'South' } });
  const [after] = await feed(charted('long', 'lactate', 2, { patientId: 'p-long' }), charted('long', 'ph', 7.4));
  const ids = [before!.stayId, after!.stayId];

  expect(await platform.deliberations.result(ids[0]!)).toMatchObject({ continuedIn: ids[1] });
  expect(after!.observations).toHaveLength(33);
  expect((await listStays(platform, { ward: 'South' })).rows).toMatchObject([{ stayId: ids[1] }]);
  expect(await platform.audit.verify({ ids })).toMatchObject({ ok: true, derived: 2 });
  expect((await platform.audit.erase({ patientId: 'p-long' }, 'test')).deliberationIds).toEqual(ids);
});

it('loses none of the messages that race a continuation, or each other for one visit number', async () => {
  const observations = Array.from({ length: 50_000 }, () => ({ variable: 'heart_rate', hour: 0, value: 80 }));
  await feed({ caseId: 'raced', observations });
  const late = [1, 2, 3, 4, 5].map((hour) => ({
    caseId: 'raced',
    observations: [{ variable: 'ph', hour, value: 7.4 }],
  }));
  const rivals = ['EAST', 'WEST'].map((site) => pulse(1, 80, { patient: `9^^^${site}`, visit: `r^^^${site}` }));
  const [east, west] = await Promise.all([...rivals, ...late].map((sent) => feed(sent)));

  expect(east![0]!.caseId).not.toBe(west![0]!.caseId);
  expect((await showStay(platform, 'raced')).observations).toHaveLength(6);
  expect((await platform.deliberations.list({ workflow: 'stay', caseId: 'raced' })).rows).toHaveLength(2);
});

it('gives an open stay the settings of a replica that has started since', async () => {
  const [before] = await feed(charted('repinned', 'potassium', 5.5));
  const set = ['stay.quiet_seconds=0', 'mortality.critical.potassium.above=5'];
  const newer = await openTestPlatform({ set }, { ...WITHOUT_ENCODER, CONSILIUM_DATA_DIR: platform.settings.dataDir });
  const sent = bytesOf(charted('repinned', 'ph', 7.4));
  const { stayId } = (await acceptFragment(newer, sent).finally(() => newer.close())).stays[0]!;
  await platform.deliberations.finish(stayId);
  expect([before!.urgency, (await showStay(platform, 'repinned')).urgency]).toEqual(['routine', 'now']);
});

it('serves the stays over HTTP, and logs who saw them', async () => {
  await feed(charted('a/b', 'potassium', 9, { patientId: 'seen', profile: { ward: 'West' } }));
  const gateway = await startGateway(platform, { health: () => ({ live: true, ready: true, problems: [] }) });
  const get = (path: string) => call(gateway.url, `/v1/${path}`);
  try {
    expect((await get('stays?ward=West')).json.rows).toMatchObject([{ caseId: 'a/b', hour: 1, urgency: 'now' }]);
    expect((await get('stays/a%2Fb')).json).toMatchObject({
      trajectory: [{ hour: 1 }],
      deliberations: [{ trigger: 'critical' }],
    });
    expect([(await get('stays/nobody')).status, (await get('stays?cursor=x')).status]).toEqual([404, 400]);
    expect((await get('accesses?patientId=seen')).json.rows.map(({ action }) => action).sort()).toEqual([
      'list',
      'show',
    ]);
  } finally {
    await gateway.stop();
  }
});
