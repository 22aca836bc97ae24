import { Batcher } from './batcher';

describe('Batcher', () => {
  it('joins calls into one, but never two with the same key', async () => {
    const batches = [];
    const batcher = new Batcher<string, string>({
      run: async (items) => (batches.push(items), items),
      keyOf: (item) => item[0],
    });
    expect(await Promise.all(['a1', 'b1', 'a2'].map((item) => batcher.add(item)))).toEqual(['a1', 'b1', 'a2']);
    expect(batches).toEqual([['a1', 'b1'], ['a2']]);
  });

  it('fails a bad item alone', async () => {
    const batcher = new Batcher<string, string>({
      run: (items) => (items.includes('bad') ? Promise.reject(new Error('no')) : Promise.resolve(items)),
    });
    const outcomes = await Promise.allSettled(['a', 'bad', 'b'].map((item) => batcher.add(item)));
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  });
});
