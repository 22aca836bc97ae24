import fc from 'fast-check';
import { framed, FrameReader, NotMllpError } from './frames';

function framesIn(chunks: readonly (string | Buffer)[], limit = 100) {
  const reader = new FrameReader(limit);
  return chunks
    .flatMap((chunk) => [...reader.read(Buffer.from(chunk))])
    .map(({ bytes, isCut }) => (isCut ? 'cut ' : '') + bytes.toString());
}

it('finds the same frames however the bytes are split or joined', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '|', '\r', '\v', '\x1c'), maxLength: 14 });
  const messages = fc.array(text.filter((it) => !it.includes('\x1c\r')));
  fc.assert(
    fc.property(messages, fc.array(fc.nat(200)), fc.constantFrom('', '\n', '\0 '), (sent, cuts, padding) => {
      const bytes = Buffer.concat(sent.flatMap((it) => [framed(Buffer.from(it)), Buffer.from(padding)]));
      const places = [0, ...cuts.sort((a, b) => a - b)];
      const chunks = places.map((from, at) => bytes.subarray(from, places[at + 1]));
      expect(framesIn(chunks, 10)).toEqual(sent.map((it) => (it.length > 10 ? `cut ${it.slice(0, 10)}` : it)));
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('tells of a frame that is too large before it ends', () => {
  expect(framesIn(['\v', 'x'.repeat(20)], 4)).toEqual(['cut xxxx']);
});

it('drops a frame that its sender gave up on', () => {
  expect(framesIn(['\vMSH|1|hal', '\vMSH|2\x1c\r'])).toEqual(['MSH|2']);
});

it('takes no frame from the body of an HTTP request', () => {
  expect(() => framesIn(['POST / HTTP/1.1\r\n\r\n\vMSH|1\x1c\r'])).toThrow(NotMllpError);
});
