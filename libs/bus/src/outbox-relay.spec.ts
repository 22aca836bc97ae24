import { silentLogger } from '#test/bus-contract';
import { eventually } from '#test/stack';
import { OutboxRelay } from './outbox-relay';

const rows = (...ids: string[]) => ids.map((id) => ({ id }) as any);

function relayOver({ leftBehind = rows(), recovers = false, failures = 0, erased = '' } = {}) {
  const history: string[] = [];
  const relay = new OutboxRelay({
    recovers,
    logger: silentLogger,
    outbox: {
      takeOverdue: async () => leftBehind.splice(0),
      stillDue: async (batch) => batch.filter(({ id }) => id !== erased),
      delete: async (ids) => void (ids.length && history.push(`delete ${ids}`)),
    },
    async publish(batch) {
      if (failures-- > 0) throw new Error('the broker is down');
      history.push(`publish ${batch.map(({ id }) => id)}`);
    },
  });
  return { relay, history };
}

describe('the outbox relay', () => {
  it('deletes rows only once they are published, and keeps their order through an outage', async () => {
    const { relay, history } = relayOver({ failures: 2 });
    relay.add(rows('a', 'b'));
    expect(await eventually('a failure', () => relay.problem, { everyMs: 1 })).toBe('the broker is down');
    relay.add(rows('c'));
    await relay.stop();

    expect(history).toEqual(['publish a,b,c', 'delete a,b,c']);
    expect(relay.problem).toBeUndefined();
  });

  it('does not publish what was erased during an outage', async () => {
    const { relay, history } = relayOver({ failures: 1, erased: 'a' });
    relay.add(rows('a', 'b'));
    await relay.stop();
    expect(history[0]).toBe('publish b');
  });

  it('deletes nothing for a message that has no row', async () => {
    const { relay, history } = relayOver();
    relay.add([{ id: 'wake', isUnstored: true } as any, ...rows('a')]);
    await relay.stop();
    expect(history).toEqual(['publish wake,a', 'delete a']);
  });

  it.each([
    [true, ['publish x', 'delete x']],
    [false, []],
  ])("takes up other processes' rows: %s", async (recovers, expected) => {
    const { relay, history } = relayOver({ leftBehind: rows('x'), recovers });
    await relay.stop();
    expect(history).toEqual(expected);
  });
});
