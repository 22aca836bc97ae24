import type { Row } from '../io/delimited';
import { parseNumber } from '../meaning/numbers';
import { type Header, idColumn, timeColumns } from './table-header';

/** `1` and `10*3/uL` are units, though they start with a digit. */
const isNumber = (text = ''): boolean => text !== '1' && !text.includes('/') && parseNumber(text) !== undefined;

/** Below a header, a row with no number where the time and the values belong. */
export function isUnitsRow(header: Header, { cells }: Row): boolean {
  const { fields, variables } = header;
  const times = timeColumns(header);
  if (times.length === 0 || cells.length < 2 || times.some((index) => /\d/.test(cells[index] ?? ''))) return false;
  if (cells[fields.variable ?? -1] && cells[idColumn(header) ?? -1]) return false;
  return ![fields.value ?? -1, ...variables.map(({ index }) => index)].some((index) => isNumber(cells[index]));
}

export function withUnits(header: Header, { cells }: Row): Header {
  const unitAt = (index = -1): string => (cells[index] ?? '').replace(/^\((.*)\)$/, '$1');
  const variables = header.variables.map((it) =>
    unitAt(it.index) ? { ...it, term: { ...it.term, unit: unitAt(it.index) } } : it,
  );
  const fields = { ...header.fields };
  const elapsed = /^\[?(h|hrs?|hours?)\]?$/i.test(unitAt(fields.time))
    ? 'hour'
    : /^\[?min/i.test(unitAt(fields.time))
      ? 'minute'
      : undefined;
  if (elapsed && fields[elapsed] === undefined) {
    fields[elapsed] = fields.time;
    delete fields.time;
  }
  return { ...header, fields, variables };
}
