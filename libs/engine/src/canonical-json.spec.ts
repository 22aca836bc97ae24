import fc from 'fast-check';
import { canonicalJson } from './canonical-json';

describe('canonicalJson', () => {
  it('sorts names by UTF-16 code unit, numeric ones included (RFC 8785, 3.2.3)', () => {
    expect(canonicalJson({ '\ufb33': 1, '😀': 2, '9': 3, '10': 4, '\r': 5 })).toBe(
      '{"\\r":5,"10":4,"9":3,"😀":2,"\ufb33":1}',
    );
  });

  it('keeps a member named __proto__, and leaves out undefined ones', () => {
    expect(canonicalJson(JSON.parse('{"a":1,"__proto__":{"b":2}}'))).toBe('{"__proto__":{"b":2},"a":1}');
    expect(canonicalJson({ a: undefined, b: [undefined] })).toBe('{"b":[null]}');
  });

  it('writes numbers as ECMAScript does, and refuses those that JSON lacks', () => {
    expect(canonicalJson([1e30, 4.5, 0.002, 1e-27, -0])).toBe('[1e+30,4.5,0.002,1e-27,0]');
    expect(() => canonicalJson({ risk: NaN })).toThrow('NaN');
  });

  it('is a fixed point that holds no raw control character, for any JSON', () => {
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
        const text = canonicalJson(value);
        expect(JSON.parse(text)).toEqual(JSON.parse(JSON.stringify(value)));
        expect(canonicalJson(JSON.parse(text))).toBe(text);
        expect([...text].every((character) => character >= ' ')).toBe(true);
      }),
    );
  });
});
