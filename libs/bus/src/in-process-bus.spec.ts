import { describeBusContract, listen, message, silentLogger } from '#test/bus-contract';
import { eventually, gate } from '#test/stack';
import { InProcessBus } from './in-process-bus';
import { kafkaSettingsSchema } from './settings';

const open = (settings = {}) => new InProcessBus(kafkaSettingsSchema.parse({ window: 4, ...settings }), silentLogger);

describe('the in-process bus', () => {
  describeBusContract(async () => open());

  it('reports a full window in which nothing finishes, and recovers', async () => {
    const bus = open({ window: 1, stallSeconds: 0.05 });
    const { open: release, opened } = gate();
    const { listener, hasFinished } = await listen(bus, 'stuck', () => opened);
    await bus.publish([message('stuck', null, 'x')]);

    expect(await eventually('a stall', () => listener.state().stopped, { everyMs: 20 })).toMatch(
      /nothing has finished/,
    );
    release();
    await hasFinished(1);
    await eventually('health', () => !listener.state().stopped, { everyMs: 20 });
  });

  it('stops at the drain limit when a handler never ends', async () => {
    const bus = open({ drainSeconds: 0.05 });
    const { started, finished } = await listen(bus, 'stuck', () => gate().opened);
    await bus.publish([message('stuck', null, 'x')]);
    await eventually('the handler', () => started.length > 0, { everyMs: 20 });

    await bus.close();
    expect(finished).toEqual([]);
  });
});
