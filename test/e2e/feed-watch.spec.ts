import { noteSourcesHeard } from '#event-log';
import { startGateway } from '#gateway';
import { telemetry } from '#platform/monitoring/telemetry';
import { loadSettings } from '#product';
import { startStages } from '#stages';
import { start } from '#stay/host/mllp/service';
import { Contents } from '#stay/host/watch/contents';
import { acceptWatched, FeedWatch, feedWatch } from '#stay/host/watch/feed-watch';
import { watchFeed } from '#stay/host/watch/gauges';
import { createLogger, Telemetry } from '#telemetry';
import { WITHOUT_ENCODER } from '#test/cli';
import { message, pulse } from '#test/feed-messages';
import { call } from '#test/gateway';
import { MllpSender } from '#test/mllp';
import { sampleStay } from '#test/mortality';
import { openTestPlatform } from '#test/platform';

const SOURCES = {
  lab: { application: 'APP', facility: 'Süd', silentMinutes: 720 },
  monitors: { lateMinutes: 0 },
  pumps: {},
  unheard: {},
};
const NO_SITTINGS = ['hours=[]', 'onBandChange=false', 'onCritical=false', 'onSupport=false', 'quietSeconds=0'];
let platform, monitor: Telemetry, gateway, listener, sender;

const newTelemetry = () => new Telemetry(createLogger({ level: 'silent', format: 'json' }));
const sql = async (text, values?) => (await platform.log()).dataSource.query(text, values);
const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
const post = (body, named?) =>
  call(gateway.url, '/v1/observations', { body, headers: named ? { 'Consilium-Source': named } : {} });

/** A metric's values where it has these labels, each under its other labels. */
async function read(name: string, labels: object = {}, from = monitor): Promise<Record<string, number>> {
  const { values } = await from.registry.getSingleMetric(`consilium_${name}`)!.get();
  const fitting = values.filter((it) => Object.entries(labels).every(([key, value]) => it.labels[key] === value));
  const keyOf = (it) =>
    Object.keys(it.labels)
      .flatMap((key) => (key in labels ? [] : it.labels[key]))
      .join() || it.metricName;
  return Object.fromEntries(fitting.map((it) => [keyOf(it), it.value]));
}

// Inside a block, so that everything stops before its scratch folder is removed.
describe('the watch on the feed', () => {
  beforeAll(async () => {
    const env = {
      ...{ ...WITHOUT_ENCODER, CONSILIUM_LOG_LEVEL: 'silent', CONSILIUM_GATEWAY_PORT: '0', CONSILIUM_MLLP_PORT: '0' },
      CONSILIUM_FEED_SOURCES: JSON.stringify(SOURCES),
    };
    platform = await openTestPlatform({ set: NO_SITTINGS.map((it) => `stay.${it}`) }, env, 'service');
    monitor = await platform.use(telemetry);
    gateway = await startGateway(platform, { health: async () => ({ live: true, ready: true, problems: [] }) as any });
    listener = await start(platform);
    sender = await MllpSender.to(Number(listener.address.split(':')[1]));
  });

  afterAll(async () => {
    for (const part of [listener, gateway]) await part?.stop();
    await platform?.close();
  });

  it('says of each open stay whether its risk is current, and why not', async () => {
    const { profile, observations } = sampleStay('septic-shock');
    const early = observations.filter(({ hour }) => hour <= 6);
    const last = Math.max(...early.map(({ hour }) => hour));
    const stay = (caseId, minutes) => ({
      caseId,
      profile: { age: profile.age, sex: profile.sex, admittedAt: ago(last * 60 + minutes) },
      observations: early,
    });
    const states = async () => Object.fromEntries(Object.entries(await read('open_stays')).filter(([, n]) => n > 0));
    const stages = await startStages(platform);
    for (const body of [stay('fresh', 5), stay('stale', 180), { caseId: 'new', profile: { age: 70 } }])
      await platform.deliberations.awaitResult((await post(body)).json.stays[0].stayId);
    expect(await states()).toEqual({ current: 1, old: 1, no_risk: 1 });

    await stages.stop();
    const lactate = { caseId: 'fresh', observations: [{ variable: 'lactate', hour: last, value: 3.21 }] };
    const [{ stayId }] = (await post(lactate)).json.stays;
    expect(await states()).toEqual({ current: 1, old: 1, no_risk: 1 });
    await sql(`UPDATE streams SET updated_at = $2 WHERE id = $1`, [stayId, ago(3)]);
    expect(await states()).toEqual({ behind: 1, old: 1, no_risk: 1 });

    // A monitor keeps the stay from being idle, while its first value goes on waiting.
    await post({ caseId: 'fresh', observations: [{ variable: 'heart_rate', hour: last, value: 77 }] });
    expect(await states()).toEqual({ current: 1, old: 1, no_risk: 1 });
    await sql(
      `UPDATE events SET time = $2 WHERE stream_id = $1 AND sequence = (SELECT sequence - 1 FROM streams WHERE id = $1)`,
      [stayId, ago(21)],
    );
    expect(await states()).toEqual({ behind: 1, old: 1, no_risk: 1 });
  });

  it('knows a source by its HL7 header on any way in, and counts what became of its messages', async () => {
    const sent = { facility: 'Süd', patient: 'p1', visit: 'v1', ward: 'MICU' };
    await sender.send(pulse(1, 80, sent));
    await post(pulse(2, 81, sent));
    await sender.send(pulse(1, 80, { ...sent, patient: 'p2', visit: 'v2', ward: 'ORTHO' }));
    await sender.send(message('SIU^S12', 1, sent));
    await sender.send(pulse(3, 80, { ...sent, patient: '' }));
    await sender.send('no header');
    await sender.send(pulse(4, 80, { ...sent, facility: 'North' }));
    expect(await read('feed_messages_total', { source: 'lab' })).toEqual({
      stored: 2,
      passed_over: 1,
      unread: 1,
      refused: 1,
    });
    expect(await read('feed_messages_total', { source: 'mllp' })).toMatchObject({ stored: 1, refused: 1 });
    expect(await read('feed_variable_total', { source: 'lab' })).toEqual({ 'heart_rate,vital': 2 });
  });

  it('counts values that are left out, and shows one in the wrong scale', async () => {
    const observations = [
      { variable: 'creatinine', hour: 1, value: 128, unit: 'mg/dL' },
      { variable: 'lactate', hour: 1, value: 2 },
      { variable: 'lactate', hour: 2, value: 8 },
      { variable: 'Mrs Smith', hour: 1, value: 1 },
      { variable: 'glucose', hour: 1, value: 100, unit: 'furlongs' },
      { variable: 'sodium', hour: 1, value: 'see note' },
    ];
    expect((await post({ caseId: 'mixed', observations }, 'pumps')).status).toBe(202);
    expect((await post('{"caseId": 7', 'pumps')).status).toBe(422);
    const source = 'pumps';
    expect(await read('feed_messages_total', { source })).toMatchObject({ stored: 1, refused: 1 });
    expect(await read('feed_values_total', { source })).toEqual({
      read: 2,
      impossible: 1,
      unknown: 1,
      unit: 1,
      unreadable: 1,
      untimed: 0,
    });
    expect(await read('feed_magnitude_total', { source, variable: 'lactate' })).toEqual({
      0: 2,
      1: 11 + 13,
      2: 11 ** 2 + 13 ** 2,
    });
    expect(await read('feed_magnitude_total', { source, variable: 'creatinine' })).toMatchObject({ 1: 17 });
  });

  it('takes the delay from the newest value that has a zone and is no correction', async () => {
    const send = (caseId, ...observations) =>
      post(
        { caseId, observations: observations.map((it) => ({ variable: 'heart_rate', value: 80, ...it })) },
        'monitors',
      );
    await send('d1', { time: ago(300) }, { time: ago(20) });
    await send('d1', { time: ago(300), value: 90, status: 'corrected' });
    await send('d2', { time: ago(-55) });
    await send('d3', { time: '2026-03-01T10:00' });
    await send('d4', { hour: 3 });
    await post({ caseId: 'd4', profile: { admittedAt: ago(340) } }, 'monitors');
    await send('d4', { hour: 4 });
    const buckets = await read('feed_delay_seconds', { source: 'monitors' });
    expect(['-600', 900, 1800, 5400, 7200, '+Inf'].map((le) => buckets[le])).toEqual([1, 1, 2, 2, 3, 3]);
  });

  it("never makes a label of a sender's words", async () => {
    await post(pulse(1, 80, { facility: 'Smith', patient: 'Smith', visit: 'Smith' }), 'Smith');
    expect(await monitor.scrape()).not.toContain('Smith');
    expect(() => loadSettings({ set: ['feed.sources={"a b": {}}'] }, {})).toThrow("a source's name has up to 32");
  });

  it('shows a silence to another process, which a late save of an older message does not lengthen', async () => {
    const watch = await platform.use(feedWatch);
    await watch.save();
    await sql(`UPDATE feed_sources SET heard_at = $1 WHERE source <> 'unheard'`, [ago(60)]);
    await acceptWatched(platform, { way: 'kafka', bytes: Buffer.from('{"caseId": "k", "profile": {"age": 60}}') });
    await watch.save();
    await noteSourcesHeard((await platform.log()).dataSource, new Map([['kafka', 7200]]));

    const other = newTelemetry();
    watchFeed(other, platform);
    const silences = Object.entries(await read('feed_silence_seconds', {}, other));
    expect(Object.fromEntries(silences.map(([source, seconds]) => [source, Math.round(seconds / 3600)]))).toEqual({
      ...{ http: 1, mllp: 1, lab: 1, monitors: 1, pumps: 1 },
      ...{ kafka: 0, unheard: 0 },
    });
    expect(await read('feed_limit_seconds', { source: 'lab' }, other)).toEqual({ silence: 43_200, delay: 3600 });
    expect(await read('feed_limit_seconds', { source: 'monitors' }, other)).toEqual({ silence: 1800 });
  });
});

it('writes nothing for a message, and saves after an outage and on stopping', async () => {
  const store = jest.fn().mockRejectedValueOnce(new Error('down')).mockResolvedValue(undefined);
  const watch = new FeedWatch(new Map(), newTelemetry().feed, store);
  watch.count({ way: 'mllp' }, 'stored');
  expect(store).not.toHaveBeenCalled();
  await watch.save();
  watch.count({ way: 'http' }, 'refused');
  await watch.stop();
  expect(store.mock.calls.map(([heard]) => [...heard.keys()])).toEqual([['mllp'], ['mllp', 'http']]);
});

it('counts a value with no time, and is not thrown by numbers that overflow', async () => {
  const own = newTelemetry();
  const watch = new FeedWatch(new Map(), own.feed, async () => undefined);
  const entries = [
    { variable: 'lactate', hour: 1e308, value: 1e308 },
    { variable: 'sodium', value: 140 },
  ];
  const draft = { caseId: 'c', admitted: { ms: 0 }, entries };
  const contents = new Contents();
  contents.keep(draft, draft, undefined);
  watch.count({ way: 'http' }, 'stored', contents);
  await watch.stop();
  expect(await read('feed_magnitude_total', { source: 'http', variable: 'lactate' }, own)).toMatchObject({ 1: 32 });
  expect(await read('feed_delay_seconds', {}, own)).toEqual({});
  expect(await read('feed_values_total', { source: 'http' }, own)).toMatchObject({ impossible: 1, untimed: 1 });
});
