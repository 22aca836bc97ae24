import { seededRandom } from '#engine';
import { CallFailure } from './failures';
import { RetryPolicy } from './retry-policy';
import { Slots } from './slots';

const [SECOND, MINUTE] = [1000, 60_000];
const delay = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A policy in front of a server that takes a second to answer. Time is simulated. */
function rig({ slots: most = 8, outageMs = MINUTE, sharedDeadline = true } = {}) {
  const slots = new Slots(most);
  const policy = new RetryPolicy(slots, { outageMs, sharedDeadline });
  const server = {
    calls: [] as { name: number; at: number }[],
    latency: SECOND,
    failure: (_name): CallFailure | undefined => undefined,
  };
  const run = (name = 0, signal = new AbortController().signal) =>
    policy
      .run({ openedAt: name, signal, onRetry() {} }, async () => {
        server.calls.push({ name, at: performance.now() });
        const failure = server.failure(name);
        await delay(server.latency);
        if (failure) throw failure;
        return 'answered';
      })
      .catch((error) => error.kind ?? error.name);
  const runMany = (count) => Promise.all(Array.from({ length: count }, (_, name) => run(name)));
  return { slots, policy, server, run, runMany };
}

async function finish(promise) {
  await jest.runAllTimersAsync();
  return promise;
}

const down = () => new CallFailure('unreachable', 'refused');

beforeEach(() => {
  jest.useFakeTimers();
  jest.spyOn(Math, 'random').mockImplementation(seededRandom('jitter'));
});
afterEach(() => jest.useRealTimers().restoreAllMocks());

it('gives a free slot to the oldest deliberation', async () => {
  const { run, server } = rig({ slots: 1 });
  await finish(Promise.all([5, 9, 2, 7, 1].map((name) => run(name))));
  expect(server.calls.map(({ name }) => name)).toEqual([5, 1, 2, 7, 9]);
});

it('holds every caller back for the stated wait', async () => {
  const { runMany, server } = rig({ slots: 1 });
  server.failure = () => (server.calls.length === 1 ? new CallFailure('rate_limit', '', 90 * SECOND) : undefined);
  expect(await finish(runMany(3))).toEqual(Array(3).fill('answered'));
  expect(server.calls[1].at).toBeGreaterThanOrEqual(91 * SECOND);
});

it('halves concurrency once for calls that fail together, and then recovers', async () => {
  const { runMany, server, slots } = rig({ slots: 16 });
  server.failure = () => (server.calls.length <= 16 ? new CallFailure('rate_limit', '', SECOND) : undefined);
  const all = runMany(100);
  await jest.advanceTimersByTimeAsync(2.5 * SECOND);
  expect(slots).toMatchObject({ limit: 8, inUse: 8 });
  await finish(all);
  expect(slots).toMatchObject({ limit: 16, inUse: 0 });
});

it('finishes everything at an endpoint that takes only three calls at a time', async () => {
  const { runMany, server } = rig({ slots: 32 });
  let accepted: number[] = [];
  server.failure = () => {
    accepted = accepted.filter((at) => at > performance.now() - SECOND);
    if (accepted.length >= 3) return new CallFailure('rate_limit', '');
    accepted.push(performance.now());
  };
  expect(new Set(await finish(runMany(300)))).toEqual(new Set(['answered']));
  expect(server.calls.length).toBeLessThan(600);
});

it('waits out an outage with a few probes, however many callers wait', async () => {
  const { runMany, server, policy } = rig();
  server.latency = 1;
  server.failure = down;
  const all = runMany(500);
  await jest.advanceTimersByTimeAsync(45 * SECOND);
  expect(policy.isFailing).toBe(true);
  expect(server.calls.length).toBeLessThan(40);
  server.failure = () => undefined;
  expect(new Set(await finish(all))).toEqual(new Set(['answered']));
  expect(policy.isFailing).toBe(false);
});

it.each([
  ['refuses connections', 1, 61 * SECOND],
  ['hangs until the timeout', 5 * MINUTE, 11 * MINUTE],
])('fails a long run soon after one deadline, when the endpoint %s', async (_, latency, limit) => {
  const { runMany, server } = rig();
  Object.assign(server, { latency, failure: down });
  let endedAt;
  const run = async () => {
    for (let batch = 0; batch < 20; batch++) expect(new Set(await runMany(2))).toEqual(new Set(['unreachable']));
    endedAt = performance.now();
  };
  await finish(run());
  expect(endedAt).toBeGreaterThanOrEqual(MINUTE);
  expect(endedAt).toBeLessThan(limit);
});

it('takes up work again when an endpoint comes back after the deadline', async () => {
  const { run, server } = rig();
  server.failure = down;
  expect(await finish(run())).toBe('unreachable');
  server.failure = () => undefined;
  await jest.advanceTimersByTimeAsync(2 * SECOND);
  expect(await finish(run())).toBe('answered');
});

it('gives each call of a service its own deadline', async () => {
  const { run, server } = rig({ sharedDeadline: false });
  server.failure = () => (performance.now() < 90 * SECOND ? down() : undefined);
  const outcomes = Promise.all([run(1), delay(50 * SECOND).then(() => run(2))]);
  expect(await finish(outcomes)).toEqual(['unreachable', 'answered']);
});

it('gives up on one request that always breaks the server, and on no other', async () => {
  const { runMany, server } = rig({ slots: 1, outageMs: 60 * MINUTE, sharedDeadline: false });
  server.failure = (name) => (name === 0 ? new CallFailure('server_error', '') : undefined);
  expect(await finish(runMany(300))).toEqual(['server_error', ...Array(299).fill('answered')]);
  expect(server.calls.filter(({ name }) => name === 0).length).toBeLessThan(16);
});

it('loses no call to an endpoint that fails three in ten at random', async () => {
  const { runMany, server } = rig();
  const random = seededRandom('faults');
  server.failure = () => (random() < 0.3 ? new CallFailure('server_error', '') : undefined);
  expect(new Set(await finish(runMany(300)))).toEqual(new Set(['answered']));
});

it('leaves no timer and no slot behind when the process stops', async () => {
  const { run, server, slots } = rig({ slots: 1 });
  const stop = new AbortController();
  server.failure = () => new CallFailure('rate_limit', '', MINUTE);
  const outcomes = Promise.all([run(1, stop.signal), run(2, stop.signal)]);
  await jest.advanceTimersByTimeAsync(5 * SECOND);
  stop.abort();
  expect(await outcomes).toEqual(['AbortError', 'AbortError']);
  expect([jest.getTimerCount(), slots.inUse, slots.waiting]).toEqual([0, 0, 0]);
});
