import { toKafkaHeaders, toRecord } from './records';

const NOON = Date.parse('2020-01-01T12:00:00Z');
const record = (timestamp: number, headers = {}) =>
  toRecord('cases', 0, { key: null, value: null, offset: '0', attributes: 0, timestamp: String(timestamp), headers });

describe('the time at which a message was sent', () => {
  it('is its first sending where it was redriven', () => {
    const { sentAt, storedAt } = record(NOON, { 'consilium-sent-at': Buffer.from('2020-01-01T08:00:00Z') });
    expect([sentAt.toISOString(), storedAt.getTime()]).toEqual(['2020-01-01T08:00:00.000Z', NOON]);
  });

  it.each(['2999-01-01T00:00:00Z', 'soon'])('cannot be moved forward by a header of %s', (claim) => {
    expect(record(NOON, { 'consilium-sent-at': claim }).sentAt.getTime()).toBe(NOON);
  });

  it.each([-1, Date.parse('2999-01-01')])('is now for a timestamp of %d', (timestamp) => {
    const before = Date.now();
    const sentAt = record(timestamp).sentAt.getTime();
    expect(sentAt).toBeGreaterThanOrEqual(before);
    expect(sentAt).toBeLessThanOrEqual(Date.now());
  });
});

it("keeps the bytes of a schema's id, for a dead letter that is sent again", () => {
  const headers = { __value_schema_id: Buffer.of(1, 0xff, 0x80, 0xc3), note: 'é' };
  const record = toRecord('cases', 0, { timestamp: '1', headers } as any);
  expect(toKafkaHeaders(record.headers)).toEqual(headers);
});
