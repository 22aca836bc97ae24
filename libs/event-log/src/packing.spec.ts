import fc from 'fast-check';
import { Packing } from './packing';

it('gives back the very text that was packed', async () => {
  const packing = await Packing.load(async () => [{ body: '{"hour":1,"value":2,"variable":"lactate"}' }]);
  fc.assert(
    fc.property(fc.jsonValue(), fc.nat(600), (value, copies) => {
      const text = JSON.stringify(Array(copies).fill(value));
      const packed = packing.pack(text) ?? null;
      expect(packing.unpack({ body: packed ? null : text, packed })).toBe(text);
    }),
  );
});
