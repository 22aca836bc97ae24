import fc from 'fast-check';
import { splitByBytes } from './publisher';

describe('splitByBytes', () => {
  it('keeps the order, and keeps each batch under the limit unless one message is over it', () => {
    const sizes = fc.array(fc.record({ bytes: fc.nat(3000), referable: fc.boolean() }));
    fc.assert(
      fc.property(sizes, (specs) => {
        const messages = specs.map(({ bytes, referable }, index) => ({
          topic: 't',
          key: String(index),
          value: 'é'.repeat(bytes >> 1),
          headers: {},
          reference: referable ? { at: 'elsewhere' } : undefined,
        }));
        const batches = splitByBytes(messages, 2000);

        expect(batches.flat().map(({ key }) => key)).toEqual(messages.map(({ key }) => key));
        for (const batch of batches) {
          const bytes = batch.reduce((sum, { value }) => sum + Buffer.byteLength(value ?? ''), 0);
          if (bytes > 2000) expect(batch).toEqual([expect.objectContaining({ reference: undefined })]);
        }
        batches.flat().forEach(({ value, headers }, index) => {
          if (value === null) expect([specs[index]!.bytes > 1800, headers]).toEqual([true, { at: 'elsewhere' }]);
        });
      }),
      { seed: 1 },
    );
  });
});
