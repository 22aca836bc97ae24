import fc from 'fast-check';
import { PartitionProgress } from './partition-progress';

describe('PartitionProgress', () => {
  it('commits exactly up to the oldest unfinished message, in whatever order they finish', () => {
    const offsets = fc.uniqueArray(fc.nat(200), { minLength: 1 });
    fc.assert(
      fc.property(offsets, (finishingOrder) => {
        const sorted = [...finishingOrder].sort((a, b) => a - b);
        const progress = new PartitionProgress();
        for (const offset of sorted) progress.start(String(offset));
        let committed = String(sorted[0]);

        finishingOrder.forEach((offset, index) => {
          progress.finish(String(offset));
          committed = progress.uncommitted() ?? committed;
          progress.markCommitted(committed);
          expect(Number(committed)).toBe(Math.min(...finishingOrder.slice(index + 1), sorted.at(-1)! + 1));
          expect(progress.uncommitted()).toBeUndefined();
        });
      }),
      { seed: 1 },
    );
  });

  it('is exact past 2^53, and passes over a marker at the end', () => {
    const progress = new PartitionProgress();
    progress.start('9007199254740993');
    progress.passOver('9007199254740994');
    expect(progress.uncommitted()).toBeUndefined();
    progress.finish('9007199254740993');
    expect(progress.uncommitted()).toBe('9007199254740995');
  });

  it('notices a partition that has started over', () => {
    const progress = new PartitionProgress();
    progress.start('7');
    expect([progress.expects('8'), progress.expects('7'), progress.expects('0')]).toEqual([true, false, false]);
  });
});
