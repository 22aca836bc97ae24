import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus, BusMessage, Delivery, ListenerOptions } from '#bus';
import { InputError } from '#engine';
import { eventually, gate } from './stack';

export const silentLogger = { info() {}, warn() {}, error() {} };

export class Outage extends Error {}

export const message = (topic: string, key: string | null, value: BusMessage['value'], headers = {}): BusMessage => ({
  topic,
  key,
  value,
  headers,
});

export const text = (content: BusMessage['value']): string => Buffer.from(content ?? '').toString();

/** Starts a listener on one topic, and records what it finishes and what it sets aside. */
export async function listen(
  bus: Bus,
  topic: string,
  handle: (delivery: Delivery) => unknown = () => undefined,
  options: Partial<ListenerOptions> = {},
) {
  const started: Delivery[] = [];
  const finished: string[] = [];
  const setAside: string[] = [];
  const listener = bus.listener({
    group: topic,
    classify: (error) => (error instanceof InputError ? 'refused' : error instanceof Outage ? 'outage' : 'unknown'),
    onSetAside: ({ value }, error) => setAside.push(`${text(value)}: ${(error as Error).message}`),
    ...options,
  });
  const handler = async (delivery: Delivery) => {
    started.push(delivery);
    await handle(delivery);
    finished.push(text(delivery.value));
  };
  listener.addHandler(topic, handler, true);
  await new Promise((resolve) => listener.listen(resolve));
  const hasFinished = (count: number) =>
    eventually(`${count} messages`, () => finished.length >= count, { everyMs: 20 });
  return { listener, started, finished, setAside, hasFinished };
}

/** What every bus must do. `open` gives a bus whose window is 4. */
export function describeBusContract(open: () => Promise<Bus>): void {
  let bus: Bus;
  beforeEach(async () => (bus = await open()));
  afterEach(() => bus.close());
  const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index));

  it('passes over what a listener skips, even while its window is full', async () => {
    const { open, opened } = gate();
    const passed: string[] = [];
    const skips = ({ value }: BusMessage) => text(value) === 'other' && passed.push('other') > 0;
    const { finished, hasFinished } = await listen(bus, 'skipping', () => opened, { skips });
    await bus.publish([...numbers(4), 'other', 'other', '4'].map((value) => message('skipping', 'k', value)));
    await eventually('both to be passed over', () => passed.length >= 2, { everyMs: 20 });
    open();
    await hasFinished(5);
    expect(finished.sort()).toEqual(numbers(5));
  });

  it('gives every group each message, with its bytes and headers unchanged', async () => {
    const [first, second] = [await listen(bus, 'bytes'), await listen(bus, 'bytes', undefined, { group: 'other' })];
    const value = Buffer.from([0, 0xff, 0xfe, 0x7b]);
    await bus.publish([message('bytes', 'k', value, { note: '{"big":12345678901234567890} é' })]);

    for (const { hasFinished, started } of [first, second]) {
      await hasFinished(1);
      expect(Buffer.from(started[0]!.value!)).toEqual(value);
      expect(text(started[0]!.key)).toBe('k');
      expect(started[0]!.headers).toEqual({ note: '{"big":12345678901234567890} é' });
    }
  });

  it('fills its window from a single key, and never goes past it', async () => {
    const { open, opened } = gate();
    const { started, finished, hasFinished } = await listen(bus, 'window', () => opened);
    await bus.publish(numbers(10).map((value) => message('window', 'k', value)));

    await eventually('a full window', () => started.length >= 4);
    await sleep(100);
    expect(started).toHaveLength(4);
    open();
    await hasFinished(10);
    expect(finished.sort()).toEqual(numbers(10));
  });

  it('keeps the order of a key where that is asked for, while other keys go on', async () => {
    const { open, opened } = gate();
    const hold = ({ value }: Delivery) => text(value) === 'a1' && opened;
    const { finished, hasFinished } = await listen(bus, 'ordered', hold, { ordered: true });
    await bus.publish(['a1', 'a2', 'b1'].map((value) => message('ordered', value[0]!, value)));

    await hasFinished(1);
    open();
    await hasFinished(3);
    expect(finished).toEqual(['b1', 'a1', 'a2']);
  });

  it('sets a refused message aside at once, and goes on with its key', async () => {
    const refuseBad = ({ value }: Delivery) => {
      if (text(value) === 'bad') throw new InputError('no good');
    };
    const { started, finished, setAside, hasFinished } = await listen(bus, 'refused', refuseBad, { ordered: true });
    await bus.publish([message('refused', 'k', 'bad'), message('refused', 'k', 'good')]);

    await hasFinished(1);
    expect({ finished, setAside, attempts: started.length }).toEqual({
      finished: ['good'],
      setAside: ['bad: no good'],
      attempts: 2,
    });
  });

  it('tries an unexplained failure five times, but an outage until it ends, with the same bytes', async () => {
    let isOver = false;
    const fail = ({ value }: Delivery) => {
      if (text(value) === 'bug') throw new TypeError('oops');
      if (!isOver) throw new Outage('the store is down');
    };
    const { listener, started, finished, setAside, hasFinished } = await listen(bus, 'failing', fail);
    await bus.publish([message('failing', 'a', 'bug'), message('failing', 'b', '{"n":1.50}')]);
    const attempts = (value: string) => started.filter((delivery) => text(delivery.value) === value).length;

    await eventually('five attempts at each', () => setAside.length > 0 && attempts('{"n":1.50}') >= 5);
    expect(listener.state().waiting).toBe('the store is down');
    isOver = true;
    await hasFinished(1);
    expect({ finished, setAside, bug: attempts('bug') }).toEqual({
      finished: ['{"n":1.50}'],
      setAside: ['bug: oops'],
      bug: 5,
    });
    await eventually('a clean state', () => listener.state().waiting === undefined);
  });

  it('finishes what it has started before it closes, and then does not look healthy', async () => {
    const { open, opened } = gate();
    const { listener, started, finished } = await listen(bus, 'drain', () => opened);
    await bus.publish([message('drain', 'k', 'slow')]);
    await eventually('the handler', () => started.length > 0);
    expect(listener.state().stopped).toBeUndefined();

    const closing = listener.close();
    expect(started[0]!.stopping.aborted).toBe(true);
    setTimeout(open, 100);
    await closing;
    expect(finished).toEqual(['slow']);
    expect(listener.state().stopped).toBeDefined();
  });
}
