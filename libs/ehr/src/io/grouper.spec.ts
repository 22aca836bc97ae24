import fc from 'fast-check';
import { Grouper } from './grouper';

it('groups the same on disk as in memory, in order of first appearance', () => {
  const pairs = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'é', '\ud800', ''), fc.string({ unit: 'binary' })), {
    size: 'medium',
  });
  fc.assert(
    fc.property(pairs, fc.integer({ min: 1, max: 5000 }), (items, mostWeight) => {
      const expected = new Map<string, string[]>();
      const grouper = new Grouper<string>(mostWeight);
      for (const [key, item] of items) {
        grouper.add(key, item);
        expected.set(key, [...(expected.get(key) ?? []), item]);
      }
      expect([...grouper.drain()].map(({ key, items }) => [key, items])).toEqual([...expected]);
      grouper.close();
    }),
    { numRuns: 40 },
  );
});

it('reads back records that are larger than its blocks, and marks a group past the limit', () => {
  const grouper = new Grouper<string>(1);
  const large = 'x'.repeat(400_000);
  for (const key of ['a', 'b', 'a']) grouper.add(key, large);
  grouper.add('b', 'too many', 0, 1_000_000);
  expect([...grouper.drain()]).toEqual([
    { key: 'a', items: [large, large], overflowed: false },
    { key: 'b', items: [large], overflowed: true },
  ]);
  grouper.close();
});
