import type { Row, Rows } from '../io/delimited';
import { LIMITS } from '../io/limits';
import { findField } from '../meaning/fields';
import { plainId } from '../meaning/ids';
import { unreadable } from '../meaning/measure';
import { isMissing } from '../meaning/numbers';
import { isProfileField, PHYSIONET_CODES, setProfile } from '../meaning/profile';
import { nameKey } from '../meaning/terms';
import { isElapsed, parseHours } from '../meaning/times';
import { type Draft, NOTHING_MEASURED } from '../pure/draft';
import { quote } from '../pure/notes';
import { FileConventions } from './file-conventions';
import { addObservation } from './observation-row';
import { attempt, type Drafted, type ReadContext, refuseOverflow, stemOf } from './reader';
import { type Header, idColumn } from './table-header';

/** `Time,Parameter,Value`, with the stay's id as a row and times since admission. */
export function isPhysionet(header: Header, sample: readonly Row[]): boolean {
  const { time, variable, value } = header.fields;
  if (time === undefined || variable === undefined || value === undefined || idColumn(header) !== undefined)
    return false;
  return (
    nameKey(header.names[variable] ?? '') === 'parameter' && sample.some(({ cells }) => isElapsed(cells[time] ?? ''))
  );
}

const UNKNOWN = /^[-−]1([.,]0+)?(e\+?0+)?$/i;

const isRecordId = (name = ''): boolean => name.length === 8 && name.toLowerCase() === 'recordid';

/** The id stands in the column of values, so a spreadsheet formats it as a number. */
function recordId(written = ''): string {
  const text = plainId(written.normalize('NFKC'));
  if (isMissing(text) || text.startsWith('#')) return '';
  return /^\d{1,3}([.,' ]\d{3})+$/.test(text) ? text.replace(/\D/g, '') : text;
}

/** Reads a record of the PhysioNet/CinC Challenge 2012, or several that were joined end to end. */
export async function* readPhysionet(
  header: Header,
  body: Rows,
  name: string,
  context: ReadContext,
): AsyncGenerator<Drafted> {
  const { variable = 1, value = 2 } = header.fields;
  let rows: Row[] = [];
  let id: string | undefined;
  let isFirst = true;
  const finish = (): Drafted => {
    const caseId = id || (context.caseId ?? stemOf(name));
    const place = isFirst ? name : `${name}:${rows[0]?.line}`;
    const drafted = attempt('physionet', place, caseId, () => readRecord(caseId, !id, header, rows, context));
    [rows, id, isFirst] = [[], undefined, false];
    return drafted;
  };
  for await (const batch of body) {
    for (const row of batch) {
      const parameter = row.cells[variable];
      const repeatsHeader = parameter === header.names[variable];
      if (id !== undefined && (repeatsHeader || (isRecordId(parameter) && recordId(row.cells[value]) !== id)))
        yield finish();
      if (isRecordId(parameter)) id = recordId(row.cells[value]);
      else if (!repeatsHeader && rows.length <= LIMITS.rowsPerCase) rows.push(row);
    }
  }
  if (rows.length > 0 || id !== undefined) yield finish();
}

function readRecord(
  caseId: string,
  lacksId: boolean,
  header: Header,
  rows: readonly Row[],
  context: ReadContext,
): Draft {
  refuseOverflow(rows.length > LIMITS.rowsPerCase);
  const { time = 0, variable = 1, value: valueAt = 2, unit = -1 } = header.fields;
  const draft: Draft = { caseId, entries: [] };
  const { entries } = draft;
  if (lacksId)
    entries.push({ note: { kind: 'assumed', subject: 'There is no RecordID: the case is named after its file' } });
  for (const { name } of header.unknown) {
    if (!name.startsWith('column ')) entries.push({ note: { kind: 'column', subject: name } });
  }
  const seen = new FileConventions();
  for (const { cells } of rows) seen.seeNumber(cells[valueAt]);
  const conventions = seen.resolve(context.conventions);

  let last: { text?: string; hour?: number } = {};
  for (const { cells, line } of rows) {
    const [clock = '', name = '', value] = [cells[time], cells[variable], cells[valueAt]];
    const where = `line ${line}`;
    if (clock !== last.text) last = { text: clock, hour: isElapsed(clock) ? parseHours(clock) : undefined };
    const term = context.vocabulary.find(name);
    const field = term ? undefined : findField(name)?.field;
    if (last.hour === undefined) entries.push(unreadable(where, `${quote(clock)} is not a time as HH:MM`));
    else if (!name || value === undefined) entries.push(unreadable(where, 'it lacks a parameter or a value'));
    else if (cells.length > header.names.length && cells.slice(header.names.length).some(Boolean)) {
      entries.push(unreadable(where, `it has ${cells.length} cells, and the header ${header.names.length}`));
    } else if (isProfileField(field))
      setProfile(draft, field, value, where, { ...context, conventions, codes: PHYSIONET_CODES });
    else if (!UNKNOWN.test(value)) {
      addObservation(entries, { name, term, value, unit: cells[unit], where }, { hour: last.hour }, conventions);
    }
  }
  // The challenge has a few whole records with descriptors alone, and each must still be scored.
  if (entries.length === 0 && draft.age !== undefined && draft.careUnit !== undefined)
    draft.warnings = [NOTHING_MEASURED];
  return draft;
}
