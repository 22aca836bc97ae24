import fc from 'fast-check';
import { Packing } from './packing';

it('gives back the very salts and texts that were packed', async () => {
  const packing = await Packing.load(async () => [{ body: '{"hour":1,"value":2,"variable":"lactate"}' }]);
  const payload = fc
    .tuple(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(100))
    .map(([value, copies]) => JSON.stringify(Array(copies).fill(value)));
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.record({ salt: fc.uuid(), payload }), { minLength: 1, maxLength: 4 }),
      async (events) => {
        const packed = (await packing.pack(events)) ?? null;
        const plain = { salt: events[0]!.salt, body: events[0]!.payload };
        expect(packing.unpack(packed ? { salt: null, body: null, packed } : { ...plain, packed })).toEqual(events);
      },
    ),
  );
});
