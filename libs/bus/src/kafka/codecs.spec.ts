import { CODECS } from './codecs';

// Batches that real producers wrote are read in kafka-bus.stack.spec.ts.
describe('the codecs', () => {
  it.each(Object.entries(CODECS))('%s names itself when a batch is damaged', async (name, codec) => {
    const damaged = Buffer.from('not compressed');
    await expect(codec.decompress(damaged)).rejects.toThrow(`compressed with ${name.toLowerCase()} cannot be read`);
  });

  it('refuses a snappy block that claims to hold gigabytes', async () => {
    await expect(CODECS.Snappy.decompress(Buffer.from([0xff, 0xff, 0xff, 0xff, 0x07]))).rejects.toThrow(/too big/);
  });
});
