import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { buildCase } from '#ehr';
import { CASE_RULES, HOUR_MS } from '#ehr/pure';
import { attachFault, UsageError } from '#engine';
import type { Platform } from '#platform';
import { telemetry } from '#platform/monitoring/telemetry';
import { loadSettings } from '#product';
import { acceptFragment } from '#stay/host/feed';
import { check, start } from '#stay/host/mllp/service';
import { findStreams } from '#stay/host/open-stays';
import { WITHOUT_ENCODER } from '#test/cli';
import { scratchFolder } from '#test/data-folder';
import { hl7At, message, obr, obx, pulse, segment } from '#test/feed-messages';
import { fieldOf, frame, MllpSender } from '#test/mllp';
import { openTestPlatform } from '#test/platform';
import { gate } from '#test/stack';
import { draftOf, entriesOf } from '../../libs/stay/src/rules/record';

const folder = scratchFolder();
const file = (name: string) => join(folder, name);
let platform: Platform;
let running: Awaited<ReturnType<typeof listen>>;
let sender: MllpSender;

/** The one platform, under other settings for the listener. */
function hostWith(mllp: object) {
  const own = loadSettings({ set: Object.entries({ port: 0, ...mllp }).map(([key, it]) => `mllp.${key}=${it}`) }, {});
  const settings = { ...platform.settings, sections: { ...platform.settings.sections, mllp: own.sections.mllp } };
  return Object.create(platform, { settings: { value: settings } }) as Platform;
}

async function listen(mllp: object = {}) {
  const service = await start(hostWith(mllp));
  return { ...service, port: Number(service.address!.split(':')[1]) };
}

beforeAll(async () => {
  writeFileSync(file('mapping.yaml'), 'icu: [Łódź]');
  const set = [`input.mapping=${file('mapping.yaml')}`, 'logLevel=silent'];
  platform = await openTestPlatform({ set }, WITHOUT_ENCODER);
  running = await listen({ maxFrameBytes: 4096 });
  sender = await MllpSender.to(running.port);
});

afterAll(async () => {
  await running.stop();
  await platform.close();
});

const codeOf = (answer: string) => fieldOf(answer, 'MSA', 1);
const send = async (text: string | Buffer) => codeOf(await sender.send(text));
const withId = (text: string, id: string | number) => text.replace('|1|P|', `|${id}|P|`);
const at = (visit: string, ward?: string) => ({ patient: `p-${visit}`, visit, ward, admitted: hl7At(0) });
const metrics = async () => (await platform.use(telemetry)).scrape();

async function stayOf(visit: string) {
  const [stream] = await findStreams(platform, [`visit:${visit}`]);
  const { record } = (stream?.state ?? {}) as any;
  return record && draftOf(visit, record, CASE_RULES, entriesOf(record));
}
const valuesOf = async (visit: string) => buildCase(await stayOf(visit)).case.observations.map(({ value }) => value);

it('listens on loopback, and acknowledges with the control id only once the message is committed', async () => {
  expect(running.address).toMatch(/^127\.0\.0\.1:/);
  await send(pulse(1, 80, at('a', 'MICU')));
  const [reached, released] = [gate(), gate()];
  const detach = attachFault('append.before', () => (reached.open(), released.opened));
  const answer = sender.send(withId(pulse(2, 81, at('a', 'MICU')), 'id-7'));
  await reached.opened;
  expect(await Promise.race([answer, valuesOf('a')])).toEqual([80]);
  detach();
  released.open();
  expect((await answer).split('\r')[1]).toBe('MSA|AA|id-7');
  expect(await valuesOf('a')).toEqual([80, 81]);
});

describe('an erased stay', () => {
  const writtenAt = (ms: number, zone: string, visit: string) =>
    pulse(2, 81, at(visit, 'MICU')).replace(hl7At(2), new Date(ms).toISOString().replace(/[^\d.]/g, '') + zone);

  it('is reopened by no message from before its erasure, and by one from after it', async () => {
    const first = writtenAt(Date.now() - 1000, '+0000', 'gone');
    await send(first);
    await platform.audit.erase({ patientId: 'p-gone' }, 'test');
    const withoutZone = writtenAt(Date.now() - 13 * HOUR_MS, '', 'gone');
    const death = message(
      'ADT^A03',
      3,
      { patient: 'p-gone', visit: null },
      segment('PV1', { 3: 'MICU', 19: 'gone', 36: '20' }),
    );
    for (const late of [first, withoutZone, death]) expect(await send(late)).toBe('AA');
    for (const workflow of ['stay', 'outcome'])
      expect((await platform.deliberations.list({ workflow, caseId: 'gone' })).rows).toEqual([]);
    expect(await metrics()).toContain('{outcome="erased"} 3');

    // In California this is the present time.
    await send(writtenAt(Date.now() - 8 * HOUR_MS, '', 'gone'));
    expect(await valuesOf('gone')).toEqual([81]);
  });

  it("is not reopened by a message that was held up here, whatever its sender's clock says", async () => {
    const ahead = writtenAt(Date.now() + HOUR_MS, '+0000', 'held');
    const [reached, released] = [gate(), gate()];
    const detach = attachFault('append.before', () => (detach(), reached.open(), released.opened));
    const abandoned = (await MllpSender.to(running.port)).send(ahead);
    await reached.opened;
    await send(ahead);
    await platform.audit.erase({ caseId: 'held' }, 'test');
    released.open();
    expect(codeOf(await abandoned)).toBe('AA');
    expect(await stayOf('held')).toBeUndefined();
  });
});

it('keeps the order of joined frames, and answers a sender that has closed its own side', async () => {
  const own = await MllpSender.to(running.port);
  const correction = (value: number) =>
    withId(message('ORU^R01', 2, at('b', 'MICU'), obr(1), obx('8867-4^^LN', value, { 11: 'C' })), value);
  own.socket.end(Buffer.concat([93, 91, 92].map((value) => frame(correction(value)))));
  for (const id of ['93', '91', '92', undefined]) expect(fieldOf(await own.answer(), 'MSA', 2)).toBe(id);
  expect(await valuesOf('b')).toEqual([92]);
});

it('answers in enhanced mode, and reads the character set of MSH-18', async () => {
  const [before, after] = pulse(1, 80, at('c', '@')).replace('|2.6', '|2.6|||AL|AL||8859/2').split('@');
  expect(await send(Buffer.from(`${before}\xa3\xf3d\xbc${after}`, 'latin1'))).toBe('CA');
  expect(codeOf(await sender.answer())).toBe('AA');
  expect(await stayOf('c')).toMatchObject({ ward: 'Łódź' });
});

it("keeps only the ICU's part of a whole hospital's feed, and counts the rest by ward", async () => {
  const feed = [
    message('ADT^A01', 0, at('d', 'K3')),
    pulse(1, 71, at('d', 'K3')),
    pulse(1, 72, at('d')),
    pulse(1, 72, at('d', 'Smith, Jane')),
    message('SIU^S12', 1, at('d', 'K3')),
  ];
  for (const text of feed) expect(await send(text)).toBe('AA');
  expect(await stayOf('d')).toBeUndefined();
  expect((await metrics()).match(/(?<=passed_over_total).*\d$/gm)).toEqual([
    '{ward="K3"} 2',
    '{ward="(none)"} 1',
    '{ward="(unreadable)"} 1',
  ]);

  const course = [
    message('ADT^A02', 2, { ...at('d', 'SICU'), from: 'K3' }),
    pulse(3, 83, at('d')),
    pulse(4, 84, { ...at('d'), visit: null }),
    message('ADT^A02', 6, { ...at('d', 'K3'), from: 'SICU' }),
    pulse(7, 77, at('d', 'K3')),
    message('ORU^R01', 8, at('d', 'K3'), obr(5), obx('8867-4^^LN', 85)),
    message('ADT^A02', 9, { ...at('d', 'SICU'), from: 'K3' }),
    pulse(10, 90, at('d')),
    message('ADT^A02', 11, { ...at('d', 'K3'), from: 'SICU' }),
    // It tells of a death in PID-30, which is kept although its value is not.
    message('ADT^A03', 12, at('d', 'K3'), obx('8867-4^^LN', 60, { 14: hl7At(12) })).replace(
      /PID.*/,
      `$&${'|'.repeat(12)}Y`,
    ),
  ];
  for (const text of course) expect(await send(text)).toBe('AA');
  expect(await valuesOf('d')).toEqual([83, 84, 85, 90]);
  expect(await stayOf('d')).toMatchObject({ state: 'discharged', admitted: { ms: Date.UTC(2026, 2, 1, 2) } });
  expect(await platform.deliberations.list({ workflow: 'outcome', caseId: 'd' })).toMatchObject({ rows: [{}] });
});

it('adds to a stay that another route opened, whatever its ward', async () => {
  await acceptFragment(platform, Buffer.from(message('ADT^A01', 0, at('e', 'K3'))));
  await send(pulse(1, 80, at('e', 'K3')));
  expect(await valuesOf('e')).toEqual([80]);
});

it.each([
  ['no patient', pulse(1, 80, { ...at('f', 'MICU'), patient: '' }), /101.*names no patient/],
  ['no patient and no visit', pulse(1, 80, { patient: '', visit: null }), /nor a patient/],
  ['a trial', pulse(1, 80, { ...at('f', 'MICU'), processing: 'T' }), /202.*MSH-11/],
  ['two messages', pulse(1, 80, at('f', 'MICU')).repeat(2), /several messages/],
  ['no header', '{"caseId": "f"}', /MSH segment/],
  ['too much', pulse(1, 80, at('f', 'MICU')) + 'NTE|'.padEnd(200_000, 'x'), /larger than 4096 bytes/],
])('refuses a frame with %s, stores nothing, and goes on', async (_, text, cause) => {
  const answer = await sender.send(text);
  expect([codeOf(answer), answer]).toEqual(['AE', expect.stringMatching(cause)]);
  expect(await send(pulse(1, 80, at('a', 'MICU')))).toBe('AA');
  expect(await stayOf('f')).toBeUndefined();
});

it('says AR when it cannot commit, and lets nothing overtake that message', async () => {
  const own = await MllpSender.to(running.port);
  const detach = attachFault('append.before', () => {
    detach();
    throw new Error('the disk is full');
  });
  own.socket.write(Buffer.concat([3, 4].map((hour) => frame(pulse(hour, 99, at('a', 'MICU'))))));
  expect([codeOf(await own.answer()), await own.answer()]).toEqual(['AR', '']);
  expect(await valuesOf('a')).toEqual([80, 81]);
});

it.each([
  ['an outage', new UsageError('the bundle is gone')],
  ['a fault of its own, where there are no dead letters', new TypeError('a bug')],
])('has a message sent again for as long as it meets %s', async (id, error) => {
  const detach = attachFault('append.before', () => Promise.reject(error));
  const codes: unknown[] = [];
  while (codes.length < 5)
    codes.push(codeOf(await (await MllpSender.to(running.port)).send(withId(pulse(5, 99, at('a', 'MICU')), id))));
  detach();
  expect(codes).toEqual(Array(5).fill('AR'));
});

it('goes on after a fault with a sender that wants no answers, and so would send nothing again', async () => {
  const own = await MllpSender.to(running.port);
  const detach = attachFault('append.before', () => (detach(), Promise.reject(new TypeError('a bug'))));
  const unanswered = pulse(1, 98, at('h', 'MICU')).replace('|2.6', '|2.6|||NE|NE');
  own.socket.write(Buffer.concat([unanswered, pulse(2, 82, at('h', 'MICU'))].map(frame)));
  expect(codeOf(await own.answer())).toBe('AA');
  expect(await valuesOf('h')).toEqual([82]);
});

it('bounds connections and idle time, and takes every ward when told to', async () => {
  const small = await listen({ maxConnections: 1, wards: 'all' });
  const first = await MllpSender.to(small.port);
  await (
    await MllpSender.to(small.port)
  ).closed;
  await first.send(pulse(1, 80, at('g', 'K3')));
  expect(await valuesOf('g')).toEqual([80]);
  await Promise.all([small.stop(), first.closed]);

  const hasty = await listen({ idleSeconds: 0.1 });
  const slow = await MllpSender.to(hasty.port);
  slow.socket.write('\vMSH');
  const trickle = setInterval(() => slow.socket.write('x'), 10);
  await slow.closed.finally(() => clearInterval(trickle));
  await hasty.stop();
  expect(await metrics()).toMatch(/reason="idle"\} 1\n.*reason="limit"\} 1/);
});

it('answers the message in hand before it stops', async () => {
  const stopping = await listen();
  const own = await MllpSender.to(stopping.port);
  const detach = attachFault('append.before', () => void (detach(), stopping.stop()));
  expect([codeOf(await own.send(pulse(2, 82, at('g', 'MICU')))), await own.answer()]).toEqual(['AA', '']);
});

it('speaks TLS, and only to a sender with a certificate from the authority', async () => {
  const pemOf = (name: string) => {
    const make = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -addext subjectAltName=IP:127.0.0.1';
    const files = ['-keyout', file(`${name}.key`), '-out', file(`${name}.crt`), '-subj', `/CN=${name}`];
    execFileSync('openssl', [...make.split(' '), ...files], { stdio: 'pipe' });
    return { cert: readFileSync(file(`${name}.crt`)), key: readFileSync(file(`${name}.key`)) };
  };
  const [server, engine, stranger] = ['server', 'engine', 'stranger'].map(pemOf);
  const tls = { tlsCert: file('server.crt'), tlsKey: file('server.key'), tlsClientCa: file('engine.crt') };
  const secure = await listen(tls);
  const text = pulse(1, 80, at('a', 'MICU'));
  const as = (identity?: object) =>
    new MllpSender(connect({ port: secure.port, host: '127.0.0.1', ca: server!.cert, ...identity })).send(text);
  const answers = [
    await as(stranger),
    await as(),
    await (await MllpSender.to(secure.port)).send(text),
    await as(engine),
  ];
  expect(answers.map(codeOf)).toEqual([undefined, undefined, undefined, 'AA']);
  expect(await check(hostWith({ ...tls, port: secure.port }))).toMatchObject([
    { ok: true, detail: expect.stringMatching(/is taken.*client certificates.*1 from the mapping/) },
  ]);
  await expect(listen({ port: secure.port })).rejects.toThrow(/cannot listen.*EADDRINUSE/);
  await secure.stop();
  await expect(check(hostWith({ ...tls, tlsClientCa: file('mapping.yaml') }))).rejects.toThrow('mllp.tlsClientCa');
  await expect(listen({ tlsClientCa: file('engine.crt') })).rejects.toThrow('needs both');
});
