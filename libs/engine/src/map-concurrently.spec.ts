import fc from 'fast-check';
import { mapConcurrently } from './map-concurrently';

async function collect(source, into = []) {
  for await (const item of source) into.push(item);
  return into;
}

describe('mapConcurrently', () => {
  it('keeps the order and the limit, however the calls finish', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.scheduler(),
        fc.array(fc.nat(), { maxLength: 30 }),
        fc.integer({ min: 1, max: 4 }),
        async (scheduler, items, limit) => {
          let [running, most] = [0, 0];
          const map = async (item) => {
            most = Math.max(most, ++running);
            await scheduler.schedule(Promise.resolve());
            running--;
            return item;
          };
          expect(await scheduler.waitFor(collect(mapConcurrently(items, limit, map)))).toEqual(items);
          expect(most).toBeLessThanOrEqual(limit);
        },
      ),
      { numRuns: 40 },
    );
  });

  it('gives a result while the source is still silent', async () => {
    async function* source() {
      yield 1;
      await new Promise(() => undefined);
    }
    expect((await mapConcurrently(source(), 4, async (item) => item).next()).value).toBe(1);
  });

  it('reports a failing source after the results that it gave', async () => {
    async function* source() {
      yield 1;
      throw new Error('torn');
    }
    const seen = [];
    await expect(
      collect(
        mapConcurrently(source(), 4, async (item) => item),
        seen,
      ),
    ).rejects.toThrow('torn');
    expect(seen).toEqual([1]);
  });
});
