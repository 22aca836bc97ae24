import fc from 'fast-check';
import { EMPTY_HEAD, extendChain } from './chain';
import { findChainBreak } from './chain-check';

const chainOf = (payloads) =>
  extendChain(
    's',
    EMPTY_HEAD,
    payloads.map((payload, index) => ({ sequence: index + 1, type: 't', time: 'now', key: null, payload })),
  );

describe('a hash chain', () => {
  it('breaks at the very event in which any field is changed', () => {
    const field = fc.constantFrom('type', 'time', 'key', 'payload', 'salt', 'digest', 'hash', 'sequence');
    fc.assert(
      fc.property(fc.array(fc.json(), { minLength: 1 }), fc.nat(), field, (payloads, pick, name) => {
        const links = chainOf(payloads);
        const at = pick % links.length;
        expect(findChainBreak('s', links)).toBeUndefined();
        expect(findChainBreak('s', links.with(at, { ...links[at], [name]: `${links[at][name]}x` }))?.sequence).toBe(
          at + 1,
        );
      }),
    );
  });

  it('cannot be moved to another stream', () => {
    expect(findChainBreak('other', chainOf(['1']))?.sequence).toBe(1);
  });

  it('gives equal payloads different digests', () => {
    const [first, second] = chainOf(['1', '1']);
    expect(first.digest).not.toBe(second.digest);
  });
});
