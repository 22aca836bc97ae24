import { MessageHeader } from './message-header';

it.each([
  ['20260301120000+0100', 'Asia/Tokyo', '2026-03-01T11:00:00Z'],
  ['202603011200', 'Asia/Tokyo', '2026-03-01T03:00:00Z'],
  ['20260301120000^S', undefined, '2026-03-02T00:00:00Z'],
  ['20260301', 'Asia/Tokyo', undefined],
  ['20261399999999', undefined, undefined],
  ['', undefined, undefined],
])('takes a message with the MSH-7 %j, in the zone %s, to be written by %s', (stated, timezone, time) => {
  const header = MessageHeader.of(Buffer.from(`MSH|^~\\&|APP|H|||${stated}||ORU^R01|1|P|2.6\r`));
  expect(header.writtenBy(timezone)).toBe(time && Date.parse(time));
});
