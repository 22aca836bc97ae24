import type { Platform, RunningConnection } from '#platform';
import { listDeliveries, resendDeliveries } from '#stay/outlets/backlog';
import * as webhook from '#stay/outlets/webhook';
import { until } from './gateway';
import { stayWith } from './mortality';
import type { startReceiver } from './outlet-peers';
import { gate } from './stack';

export interface DeliverySite {
  /** It runs the stages. */
  readonly platform: Platform;
  readonly receiver: Awaited<ReturnType<typeof startReceiver>>;
  /** Each of these runs a sender. */
  readonly replicas: readonly Platform[];
}

/** A request that the receiver holds must not time out on a slow machine. */
export const PATIENT_SENDER = { CONSILIUM_OUTLETS_TIMEOUT_SECONDS: '120' };

/** What delivery promises, on either store. It runs the webhook's service for the enclosing block. */
export function deliveryContract(site: () => DeliverySite): void {
  let senders: RunningConnection[] = [];
  const start = async () => void (senders = await Promise.all(site().replicas.map((host) => webhook.start(host))));
  const stop = async () => void (await Promise.all(senders.map((sender) => sender.stop())));
  beforeAll(start);
  afterAll(stop);

  const send = (caseId: string, pulse = 80) =>
    site().platform.deliberations.deliberate('mortality', { ...stayWith({ heart_rate: [pulse, pulse] }), caseId });
  const owed = async (caseId: string) =>
    (await listDeliveries(site().platform, { outlet: 'webhook' }, 'test')).find((row) => row.caseId === caseId);
  const failed = (caseId: string) => until(async () => ((row) => row?.cause && row)(await owed(caseId)) || undefined);
  const revisionsTaken = (caseId: string) =>
    site()
      .receiver.taken(caseId)
      .map(({ data }) => data.revision);
  const settled = (caseId: string) => until(async () => !(await owed(caseId)));

  it('sends nothing newer while an older revision is in flight, and holds up no other case', async () => {
    const { receiver } = site();
    const held = gate();
    receiver.replies.set('slow', () => held.opened.then(() => ({ status: 204 })));
    await send('slow');
    await until(() => receiver.tried('slow').length);
    await send('slow', 81);
    await send('slow', 82);
    await send('quick');
    await until(() => receiver.taken('quick').length);
    expect(receiver.tried('slow')).toHaveLength(1);
    held.open();
    await settled('slow');
    expect(revisionsTaken('slow')).toEqual([1, 3]);
  });

  it('waits through an outage and a restart, repeats under one id, and then sends what is current', async () => {
    const { receiver } = site();
    receiver.replies.set('down', () => ({ status: 503 }));
    await send('down');
    await until(() => receiver.tried('down').length === 2);
    expect(new Set(receiver.tried('down').map(({ id }) => id)).size).toBe(1);
    expect(await failed('down')).toMatchObject({ state: 'waiting', cause: 'the receiver answered 503' });
    await stop();
    await send('down', 81);
    receiver.replies.delete('down');
    await start();
    await settled('down');
    expect(revisionsTaken('down')).toEqual([2]);
  });

  it('keeps what was refused until an operator sends it again', async () => {
    const { platform, receiver } = site();
    receiver.replies.set('refused', () => ({ status: 400 }));
    await send('refused');
    const { id, ...row } = await failed('refused');
    expect(row).toMatchObject({ state: 'refused', attempts: 1 });
    receiver.replies.delete('refused');
    await expect(resendDeliveries(platform, { ids: [id, 'nonsense'] }, 'test')).rejects.toThrow("the id 'nonsense'");
    expect(await resendDeliveries(platform, { ids: [id] }, 'test')).toBe(1);
    await settled('refused');
    expect(revisionsTaken('refused')).toEqual([1]);
  });

  it('sends nothing after a 410 until an operator says so, and loses nothing', async () => {
    const { platform, receiver, replicas } = site();
    receiver.replies.set('gone', () => ({ status: 410 }));
    await send('gone');
    await failed('gone');
    await send('behind');
    expect(await owed('behind')).toMatchObject({ attempts: 0, cause: expect.stringContaining('410') });
    expect(await (await platform.log()).deliveries.dueSeries('webhook', [], 10)).toEqual([]);
    expect(await webhook.check(replicas[0]!)).toMatchObject([{ ok: false, detail: expect.stringContaining('410') }]);
    receiver.replies.delete('gone');
    expect(await resendDeliveries(platform, { outlet: 'webhook' }, 'test')).toBe(2);
    await Promise.all(['gone', 'behind'].map(settled));
    expect(['gone', 'behind'].map(revisionsTaken)).toEqual([[1], [1]]);
  });

  it("follows no redirect, and drops an erased patient's unsent result", async () => {
    const { platform, receiver } = site();
    receiver.replies.set('moved', () => ({ status: 307, headers: { location: '/elsewhere', 'retry-after': '600' } }));
    await send('moved');
    expect((await failed('moved')).cause).toMatch(/307, a redirect, which is not followed/);
    await platform.audit.erase({ caseId: 'moved' }, 'test');
    expect(await (await platform.log()).deliveries.backlog('webhook')).toMatchObject({ waiting: 0, refused: 0 });
    expect(receiver.tried('moved').map(({ path }) => path)).toEqual(['/']);
  });

  it('takes back a result that was withdrawn', async () => {
    const { platform, receiver } = site();
    const id = (await send('withdrawn')).deliberationId!;
    await settled('withdrawn');
    await platform.deliberations.withdraw(id, { by: id });
    await settled('withdrawn');
    expect(receiver.taken('withdrawn').map(({ type, data }) => [type, data.revision, 'risk' in data])).toEqual([
      ['result.current', 1, true],
      ['result.withdrawn', 2, false],
    ]);
  });
}
