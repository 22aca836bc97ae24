// The names are those of Kafka Connect's data package, of Debezium's `io.debezium.time`, and of Avro's specification.
import { isRecord } from '#engine';

const DAY_MS = 86_400_000;
const MOST_DECIMAL_BYTES = 64;

type Reading = (count: number) => string | undefined;

function isoAt(ms: number): string | undefined {
  const date = new Date(ms);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

const instant =
  (perMs: number): Reading =>
  (count) =>
    isoAt(count / perMs);
/** A column without a zone is counted as if its clock were UTC's. It must not be taken for an instant. */
const wallClock =
  (perMs: number): Reading =>
  (count) =>
    isoAt(count / perMs)?.slice(0, -1);
const timeOfDay =
  (perMs: number): Reading =>
  (count) =>
    isoAt(count / perMs)?.slice(11, 19);
const day: Reading = (count) => isoAt(count * DAY_MS)?.slice(0, 10);

const TIMES = new Map<unknown, Reading>([
  ['org.apache.kafka.connect.data.Timestamp', instant(1)],
  ['org.apache.kafka.connect.data.Date', day],
  ['org.apache.kafka.connect.data.Time', timeOfDay(1)],
  ['io.debezium.time.Timestamp', wallClock(1)],
  ['io.debezium.time.MicroTimestamp', wallClock(1e3)],
  ['io.debezium.time.NanoTimestamp', wallClock(1e6)],
  ['io.debezium.time.Date', day],
  ['io.debezium.time.Time', timeOfDay(1)],
  ['io.debezium.time.MicroTime', timeOfDay(1e3)],
  ['io.debezium.time.NanoTime', timeOfDay(1e6)],
  ['timestamp-millis', instant(1)],
  ['timestamp-micros', instant(1e3)],
  ['timestamp-nanos', instant(1e6)],
  ['local-timestamp-millis', wallClock(1)],
  ['local-timestamp-micros', wallClock(1e3)],
  ['local-timestamp-nanos', wallClock(1e6)],
  ['date', day],
  ['time-millis', timeOfDay(1)],
  ['time-micros', timeOfDay(1e3)],
]);
const DECIMALS = new Set<unknown>(['org.apache.kafka.connect.data.Decimal', 'decimal']);

/** Big-endian two's complement, in base64. A whole number too large to be exact stays text, as it may be an id. */
function decimalOf(encoded: string, scale: number): number | string {
  const bytes = Buffer.from(encoded, 'base64');
  if (bytes.length === 0 || bytes.length > MOST_DECIMAL_BYTES) return encoded;
  const unscaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString('hex')}`));
  const number = Number(`${unscaled}e${-scale}`);
  return scale === 0 && !Number.isSafeInteger(number) ? String(unscaled) : number;
}

/** A value of a logical type, as a person would write it. One of any other type is returned as it is. */
export function plainValue(value: unknown, type?: unknown, scale: unknown = 0): unknown {
  // Debezium's VariableScaleDecimal can be told without its schema.
  if (isRecord(value) && typeof value.scale === 'number' && typeof value.value === 'string')
    return Object.keys(value).length === 2 ? decimalOf(value.value, value.scale) : value;
  if (DECIMALS.has(type) && typeof value === 'string') return decimalOf(value, Number(scale));
  const isCount = typeof value === 'number' || (typeof value === 'string' && /^-?\d+$/.test(value));
  return (isCount ? TIMES.get(type)?.(Number(value)) : undefined) ?? value;
}

/** Whole numbers from here up could be times. Where a schema says that one is not, it is handed on as text. */
export const LEAST_EPOCH = 1e11;
