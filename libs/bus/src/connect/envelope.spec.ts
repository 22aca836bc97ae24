import { payloadOf } from './envelope';

it("reads the logical types of a converter's JSON Schema, and tells a plain count from a time", () => {
  const optional = (schema: object) => ({ oneOf: [{ type: 'null' }, schema] });
  const properties = {
    excess: optional({ title: 'org.apache.kafka.connect.data.Decimal', 'connect.parameters': { scale: '1' } }),
    taken: optional({ type: 'integer', title: 'io.debezium.time.Timestamp' }),
    count: { type: 'integer' },
  };
  const payload = { excess: Buffer.of(0xd3).toString('base64'), taken: 1772352000000, count: 1772352000000 };
  expect(payloadOf({ schema: { type: 'object', properties }, payload })).toEqual({
    excess: -4.5,
    taken: '2026-03-01T08:00:00.000',
    count: '1772352000000',
  });
});
