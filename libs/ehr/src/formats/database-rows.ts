import { type Change, changeOf, plainValue, type Row } from '#bus/connect';
import { InputError } from '#engine';
import { boundedId } from '../meaning/ids';
import { isMissing } from '../meaning/numbers';
import { nameKey } from '../meaning/terms';
import type { Draft, Entry } from '../pure/draft';
import { quote } from '../pure/notes';
import { isWideRow } from './native';
import { attempt, type Drafted, type ReadContext, rejection } from './reader';
import { checkHeader, type Header, idColumn, readHeader, timeColumns } from './table-header';
import { RowReader } from './table-row';

const KEY_ALONE =
  'The deleted row does not say whose value it was, so nothing can be cancelled. The database must log whole rows: ' +
  'in PostgreSQL, ALTER TABLE ... REPLICA IDENTITY FULL';
const BASE64_DECIMAL = /^(?:[A-Za-z\d+/]{4})*[A-Za-z\d+/]{2}[A-Za-z\d+/=]=$/;

interface ReadRow {
  readonly draft: Draft;
  /** What all versions of the row share. */
  readonly id?: string;
}

/** Reads a change event, or a row with a column for each variable. Undefined where the object is neither. */
export function readDatabaseRow(value: Row, place: string, context: ReadContext): Drafted[] | undefined {
  try {
    const change = changeOf(value) ?? (isWideRow(value, context) ? { operation: 'create', after: value } : undefined);
    return change && draftsOf(change, place, context).map((it) => attempt('table', place, it.caseId, () => it));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [rejection(place, error)];
  }
}

/** An update corrects the values of its row, and a delete cancels them. A row that moves to another stay gives two. */
function draftsOf({ operation, table, at, ...images }: Change, place: string, context: ReadContext): Draft[] {
  const read = (row?: Row): ReadRow | undefined => row && readRow(row, table, place, context);
  const before = images.before && !isKeyAlone(images.before, context) ? read(images.before) : undefined;
  const after = read(images.after);
  const issued = ({ entries, ...draft }: Draft): Draft =>
    at === undefined
      ? { ...draft, entries }
      : { ...draft, issued: at, entries: entries.map((it) => ({ issued: at, ...it })) };
  if (!after) {
    if (!before) throw new InputError(KEY_ALONE);
    return [issued(cancelled(before))];
  }
  if (operation === 'create') return [issued(after.draft)];
  if (before && before.draft.caseId !== after.draft.caseId) return [cancelled(before), after.draft].map(issued);
  return [issued({ ...after.draft, entries: corrections(before, after, at) })];
}

/** It must not state the row's ward or bed again, which may be long out of date. */
function cancelled({ draft: { caseId, patientId, encounterId, entries }, id }: ReadRow): Draft {
  const values = entries.filter(({ variable }) => variable !== undefined);
  const withdrawn = (values.length === 0 && id ? [{ id }] : values).map((it): Entry => ({
    ...it,
    status: 'withdrawn',
  }));
  return { caseId, ...(patientId && { patientId }), ...(encounterId && { encounterId }), entries: withdrawn };
}

function corrections(before: ReadRow | undefined, { draft, id }: ReadRow, at: number | undefined): Entry[] {
  // Whatever the row held goes, just before what it now holds comes: the variable or the time may have changed too.
  if (id && at !== undefined) return [{ id, status: 'withdrawn', issued: at - 0.001 }, ...draft.entries];
  const isKept = (old: Entry): boolean =>
    draft.entries.some((it) => it.variable === old.variable && it.hour === old.hour && it.time?.ms === old.time?.ms);
  const gone = before ? cancelled(before).entries.filter((it) => !isKept(it)) : [];
  return [
    ...gone.map(({ id: _, ...entry }) => entry),
    ...draft.entries.map((it): Entry => (it.variable && !it.status && !id ? { ...it, status: 'corrected' } : it)),
  ];
}

const headerOf = (row: Row, context: ReadContext): Header => readHeader({ line: 1, cells: Object.keys(row) }, context);

/** Debezium fills the other columns with null, or with zero and the empty text where they cannot be null. */
function isKeyAlone(row: Row, context: ReadContext): boolean {
  const [header, values] = [headerOf(row, context), Object.values(row)];
  const isFiller = (at = -1): boolean => !values[at] || String(values[at]).startsWith('1970-01-01');
  const stamps = timeColumns(header).filter((at) => at !== header.fields.hour && at !== header.fields.minute);
  return isFiller(idColumn(header)) || (stamps.length > 0 && stamps.every(isFiller) && rowIdAt(header) === undefined);
}

function rowIdAt({ fields, unknown }: Header): number | undefined {
  return fields.result_id ?? unknown.find(({ name }) => nameKey(name) === 'id')?.index;
}

function readRow(row: Row, table: string | undefined, place: string, context: ReadContext): ReadRow {
  const header = headerOf(row, context);
  const idAt = rowIdAt(header);
  checkHeader(header, true);
  const cells = Object.values(row).map((value, at) => cellOf(plainValue(value), at, header, at === idAt));
  const caseId = cells[idColumn(header) ?? -1];
  if (!caseId) throw new InputError('The row has no case id. Map its column to case_id');

  const draft: Draft = { caseId, entries: [] };
  const unknown = header.unknown.filter(({ index }) => index !== idAt);
  new RowReader(draft, { ...header, unknown }, context).read(Number(/\d+$/.exec(place)?.[0] ?? 1), cells);
  const discharged = cells[header.fields.discharged ?? -1] ?? '';
  if (!isMissing(discharged) && !/^(false|f|no|n|0)$/i.test(discharged)) draft.state = 'discharged';
  const key = timeColumns(header).length > 0 ? cells[idAt ?? -1] : undefined;
  // Two tables may number their rows alike.
  const id = key ? boundedId(table ? `${table}/${key}` : key) : undefined;
  if (id) for (const entry of draft.entries) if ((entry.time ?? entry.hour) !== undefined) entry.id = id;
  return { draft, id };
}

function cellOf(value: unknown, at: number, header: Header, isRowId: boolean): string {
  const { fields, names, variables } = header;
  if (typeof value === 'string') {
    const isMeasured = at === fields.value || variables.some(({ index }) => index === at);
    if (!isMeasured || !BASE64_DECIMAL.test(value)) return value.trim();
    throw new InputError(
      `The column ${quote(names[at] ?? '')} holds a decimal in base64, without its scale. Set the connector's ` +
        'decimal.handling.mode to string, or send schemas',
    );
  }
  if (typeof value !== 'number') return value === null ? '' : JSON.stringify(value);
  if (isRowId || at === idColumn(header)) {
    if (Number.isSafeInteger(value)) return String(value);
    throw new InputError(
      `The column ${quote(names[at] ?? '')} holds an id that JSON cannot keep exact. Send it as text`,
    );
  }
  const isDay = at === fields.birth_date || at === fields.date;
  const isTime = [fields.time, fields.start_time, fields.end_time, fields.admitted_at].includes(at);
  const type = isDay || isTime ? timeTypeOf(value, isDay) : undefined;
  // A fourth decimal tells 1.234 from a thousand and more.
  return String(plainValue(value, type)).replace(/^-?\d+\.\d{3}$/, '$&0');
}

/** Without a schema, only its size tells what a count is of. Debezium writes a column with a zone as text. */
function timeTypeOf(count: number, isDay: boolean): string | undefined {
  const size = Math.abs(count);
  if (isDay && size < 1e5) return 'date';
  if (size < 1e11) return undefined;
  return `local-timestamp-${size < 1e14 ? 'millis' : size < 1e17 ? 'micros' : 'nanos'}`;
}
