import { findField } from '../meaning/fields';
import { unreadable } from '../meaning/measure';
import { isMissing } from '../meaning/numbers';
import { isProfileField, type ProfileContext, type ProfileField, setProfile } from '../meaning/profile';
import { nameKey, type Vocabulary } from '../meaning/terms';
import type { Draft, Entry } from '../pure/draft';
import { addObservation, readWhen, statusOf } from './observation-row';
import { type Header, idColumn, timeColumns } from './table-header';

/** Reads the rows that one table has for one case. */
export class RowReader {
  private readonly profileColumns: [ProfileField, number][];
  private readonly isTimed: boolean;
  /** The last text of each column. Facts about the patient repeat on every row, and are read once. */
  private readonly previous: string[] = [];
  private readonly unknownSeen = new Set<number>();

  constructor(
    private readonly draft: Draft,
    private readonly header: Header,
    private readonly context: ProfileContext & { readonly vocabulary: Vocabulary },
  ) {
    const fields = Object.entries(header.fields) as [ProfileField, number][];
    this.profileColumns = fields.filter(([field]) => isProfileField(field));
    this.isTimed = timeColumns(header).length > 0;
  }

  read(line: number, cells: readonly string[]): void {
    const { draft, header, context } = this;
    const { entries } = draft;
    const where = `line ${line}`;
    const cell = (index: number | undefined): string => (index === undefined ? '' : (cells[index] ?? ''));
    const fault = this.faultOf(cells);
    if (fault) return void entries.push(unreadable(where, fault));

    for (const [field, index] of this.profileColumns) {
      if (cell(index) !== this.previous[index])
        setProfile(draft, field, (this.previous[index] = cell(index)), where, context);
    }
    for (const { index, name } of header.unknown) {
      if (cell(index) === '' || this.unknownSeen.has(index)) continue;
      this.unknownSeen.add(index);
      entries.push({ note: { kind: 'column', subject: name } });
    }

    const { fields } = header;
    const name = cell(fields.variable);
    const term = name ? context.vocabulary.find(name) : undefined;
    const field = name && !term ? (context.mapping.columns.get(nameKey(name)) ?? findField(name)?.field) : undefined;
    if (isProfileField(field)) return setProfile(draft, field, cell(fields.value), where, context);
    if (field === 'case_id' || term === 'ignore') return;
    if (!name && cell(fields.value)) return void entries.push(unreadable(where, 'it names no variable'));

    const filled = header.variables.filter(({ index, term: { variable } }) => {
      const text = cell(index);
      if (text === '' || (isMissing(text) && !(variable.startsWith('gcs_') && /^none$/i.test(text)))) return false;
      if (context.codes?.unknown !== undefined && Number(text) === context.codes.unknown) return false;
      // Beside `variable` and `value`, a column such as weight describes the patient, and repeats.
      return fields.value === undefined || text !== this.previous[index];
    });
    if (!name && filled.length === 0) return;
    const stated = {
      hour: cell(fields.hour),
      minute: cell(fields.minute),
      time: cell(fields.time),
      date: cell(fields.date),
    };
    const shared: Entry | undefined = this.isTimed
      ? readWhen(stated, where, context.conventions, entries)
      : { hour: 0 };
    if (!shared) return;
    if (cell(fields.status)) shared.status = statusOf(cell(fields.status));
    const source = cell(fields.source);
    if (name) {
      const observation = { name, term, value: cell(fields.value), unit: cell(fields.unit), source, where };
      addObservation(entries, observation, shared, context.conventions);
    }
    for (const column of filled) {
      const value = (this.previous[column.index] = cell(column.index));
      addObservation(
        entries,
        { ...column, value, unit: cell(column.unitIndex), source, where },
        shared,
        context.conventions,
      );
    }
  }

  private faultOf(cells: readonly string[]): string | undefined {
    const { names, fields } = this.header;
    const id = idColumn(this.header);
    const isShort =
      cells.length === 1 ||
      (fields.value !== undefined && cells.length <= Math.min(fields.value, fields.variable ?? 0));
    if (isShort || (cells.length > names.length && cells.slice(names.length).some(Boolean))) {
      return `it has ${cells.length} of ${names.length} cells`;
    }
    return id !== undefined && !cells[id] ? 'it has no case id' : undefined;
  }
}
