// Debezium's change event, and what its transformation ExtractNewRecordState flattens that into.
import { InputError, isRecord } from '#engine';

export type Row = Readonly<Record<string, unknown>>;

export interface Change {
  /** A flattened row that does not say whether it is new counts as an update. */
  readonly operation: 'create' | 'update' | 'delete';
  /** It may hold the key alone. */
  readonly before?: Row;
  readonly after?: Row;
  readonly table?: string;
  /** When the database made it, in epoch milliseconds. A connector that repeats itself gives the same time. */
  readonly at?: number;
}

const OPERATIONS = new Map<unknown, Change['operation']>([
  ['c', 'create'],
  ['r', 'create'],
  ['u', 'update'],
  ['d', 'delete'],
]);

/** Undefined where the value is no change event. Throws `InputError` for one that changes no single row. */
export function changeOf(value: Row): Change | undefined {
  const hasImages = 'before' in value && 'after' in value;
  const hasOperation =
    typeof value.op === 'string' && ('before' in value || 'after' in value || isRecord(value.source));
  if (hasImages || hasOperation) return fromEnvelope(value);
  return '__deleted' in value || '__op' in value ? fromFlattened(value) : undefined;
}

function fromEnvelope({ before, after, op, source, ts_ms: seenAt }: Row): Change {
  // In Debezium's CloudEvents the operation is an attribute, outside the data.
  const operation = operationOf(op ?? (after === null ? 'd' : 'u'));
  const origin = isRecord(source) ? source : {};
  const image = operation === 'delete' ? before : after;
  if (!isRecord(image))
    throw new InputError(`The change event has no row under "${operation === 'delete' ? 'before' : 'after'}"`);
  return {
    operation,
    before: isRecord(before) ? before : undefined,
    after: operation === 'delete' ? undefined : image,
    table: textOf(origin.table),
    at: timeOf(origin.ts_us, origin.ts_ms ?? seenAt),
  };
}

function fromFlattened(value: Row): Change {
  const operation = String(value.__deleted).toLowerCase() === 'true' ? 'delete' : operationOf(value.__op ?? 'u');
  const row = Object.fromEntries(Object.entries(value).filter(([name]) => !name.startsWith('__')));
  return {
    operation,
    [operation === 'delete' ? 'before' : 'after']: row,
    table: textOf(value.__table ?? value.__source_table),
    at: timeOf(value.__source_ts_us, value.__source_ts_ms ?? value.__ts_ms),
  };
}

function operationOf(letter: unknown): Change['operation'] {
  const operation = OPERATIONS.get(letter);
  if (operation) return operation;
  if (letter === 't')
    throw new InputError('The change event says that a table was truncated. That cancels nothing here');
  throw new InputError('The operation of the change event is not that of a row: c, r, u or d');
}

const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

const timeOf = (microseconds: unknown, milliseconds: unknown): number | undefined =>
  [Number(microseconds) / 1000, Number(milliseconds)].find((ms) => ms > 0 && Number.isFinite(ms));
