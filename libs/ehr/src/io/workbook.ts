import { posix } from 'node:path';
import { SaxesParser } from 'saxes';
import { InputError, TooLargeError } from '#engine';
import { fromSpreadsheetDays } from '../meaning/times';
import { damaged, type Member } from './archives';
import type { Row, Rows } from './delimited';
import { inMib, LIMITS } from './limits';
import { textOf } from './text';

export interface Sheet {
  readonly name: string;
  readonly rows: Rows;
}

type Attributes = Readonly<Record<string, string | undefined>>;

interface XmlHandlers {
  open?(name: string, attributes: Attributes): void;
  /** `text` is what stands directly before the closing tag. */
  close?(name: string, text: string): void;
}

type Display = 'date' | 'datetime' | 'clock' | 'percent' | 'number' | { readonly digits: number };

/** The Mac epoch of 1904, in days after the usual one. */
const DAYS_TO_1904 = 1462;

/** Streams the visible sheets of an xlsx file (ECMA-376), with each cell as the text that a CSV export would hold. */
export async function* sheetsOf(members: readonly Member[]): AsyncGenerator<Sheet> {
  const member = (name: string): Member | undefined => members.find((it) => it.name === name);
  const read = async (name: string, handlers: XmlHandlers): Promise<void> => {
    const found = member(name);
    if (found) for await (const chunk of parseXml(found, handlers)) void chunk;
  };

  const targets = new Map<string | undefined, string>();
  await read('xl/_rels/workbook.xml.rels', {
    open: (_name, { Id, Target = '' }) => targets.set(Id, posix.resolve('/xl', Target).slice(1)),
  });
  const sheets: { name: string; path: string }[] = [];
  let epoch = 0;
  await read('xl/workbook.xml', {
    open(name, attributes) {
      if (name === 'workbookPr' && /^(1|true)$/.test(attributes.date1904 ?? '')) epoch = DAYS_TO_1904;
      if (name !== 'sheet' || /hidden/i.test(attributes.state ?? '')) return;
      const id = Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1];
      sheets.push({ name: attributes.name ?? '', path: targets.get(id) ?? '' });
    },
  });
  const strings: string[] = [];
  await read('xl/sharedStrings.xml', sharedStringReader(strings));
  const displays: Display[] = [];
  await read('xl/styles.xml', styleReader(displays));

  for (const { name, path } of sheets) {
    const sheet = member(path);
    if (!sheet) throw new InputError('The workbook is damaged: a sheet is missing');
    yield { name, rows: rowsOf(sheet, strings, displays, epoch) };
  }
}

/** Pauses after each chunk. saxes expands no entity that a document defines. */
async function* parseXml(member: Member, handlers: XmlHandlers): AsyncGenerator<void> {
  const parser = new SaxesParser<{ position: false; xmlns: false }>({ position: false, xmlns: false });
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  let text = '';
  let sinceTag = 0;
  parser.on('text', (more) => (text += more));
  parser.on('cdata', (more) => (text += more));
  parser.on('opentag', ({ name, attributes }) => {
    [text, sinceTag] = ['', 0];
    handlers.open?.(local(name), attributes);
  });
  parser.on('closetag', ({ name }) => handlers.close?.(local(name), text));
  try {
    for await (const chunk of textOf(member.open())) {
      sinceTag += chunk.length;
      parser.write(chunk);
      if (sinceTag > LIMITS.lineCharacters)
        throw new TooLargeError(`A cell is longer than ${inMib(LIMITS.lineCharacters)}`);
      yield;
    }
    parser.close();
  } catch (error) {
    throw damaged('xlsx', error);
  }
}

function sharedStringReader(strings: string[]): XmlHandlers {
  let current = '';
  let isPhonetic = false;
  let total = 0;
  return {
    open: (name) => (isPhonetic ||= name === 'rPh'),
    close(name, text) {
      if (name === 'rPh') isPhonetic = false;
      else if (name === 't' && !isPhonetic) current += text;
      else if (name === 'si') {
        if ((total += current.length + 16) > LIMITS.sharedStringCharacters) {
          throw new TooLargeError(
            `The workbook holds more than ${inMib(LIMITS.sharedStringCharacters)} of text. Save it as CSV`,
          );
        }
        strings.push(current);
        current = '';
      }
    },
  };
}

function styleReader(displays: Display[]): XmlHandlers {
  const custom = new Map<string | undefined, string | undefined>();
  let inCellStyles = false;
  return {
    open(name, { numFmtId, formatCode }) {
      if (name === 'numFmt') custom.set(numFmtId, formatCode);
      else if (name === 'cellXfs') inCellStyles = true;
      else if (name === 'xf' && inCellStyles) displays.push(displayOf(Number(numFmtId), custom.get(numFmtId)));
    },
    close: (name) => (inCellStyles &&= name !== 'cellXfs'),
  };
}

/** Built-in ids are those of ECMA-376 part 1, 18.8.30. */
function displayOf(id: number, code: string | undefined): Display {
  if (code === undefined) {
    if (id >= 14 && id <= 17) return 'date';
    if (id === 22) return 'datetime';
    if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47)) return 'clock';
    return id === 9 || id === 10 ? 'percent' : 'number';
  }
  const pattern = code.slice(0, 255).replace(/"[^"]*"|\\.|\[(?!h+\])[^\]]*\]|general/gi, '');
  if (/[dy]/i.test(pattern)) return /h/i.test(pattern) ? 'datetime' : 'date';
  if (/[hs]/i.test(pattern)) return 'clock';
  if (/^00+$/.test(pattern)) return { digits: pattern.length };
  return pattern.includes('%') ? 'percent' : 'number';
}

function show(number: number, display: Display | undefined, epoch: number): string {
  const plain = (value: number): string => String(Number(value.toPrecision(15)));
  if (typeof display === 'object' && Number.isInteger(number)) return plain(number).padStart(display.digits, '0');
  if (display === 'percent') return `${plain(number * 100)}%`;
  if ((display !== 'date' && display !== 'datetime' && display !== 'clock') || !(number >= 0 && number < 2e6)) {
    // A fourth decimal keeps 1.234 from being taken for a number with a thousands point.
    return plain(number).replace(/\.\d{3}$/, '$&0');
  }
  if (number < 366) {
    const seconds = Math.round(number * 86_400);
    const two = (part: number): string => String(Math.floor(part)).padStart(2, '0');
    return `${two(seconds / 3600)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
  }
  const iso = new Date(fromSpreadsheetDays(number + epoch)).toISOString();
  return iso.slice(0, display === 'date' && Number.isInteger(number) ? 10 : 19);
}

const columnOf = (reference: string): number =>
  [...(/^[A-Z]{1,3}/.exec(reference)?.[0] ?? 'A')].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;

async function* rowsOf(
  sheet: Member,
  strings: readonly string[],
  displays: readonly Display[],
  epoch: number,
): AsyncGenerator<Row[]> {
  let rows: Row[] = [];
  let cells: string[] = [];
  let line = 0;
  let column = -1;
  let cell: Attributes = {};
  let content = '';
  const shown = (): string => {
    if (cell.t === 's') return strings[Number(content)] ?? '#REF!';
    if (cell.t === 'b') return content === '1' ? 'true' : 'false';
    return (cell.t ?? 'n') === 'n' ? show(Number(content), displays[Number(cell.s ?? 0)], epoch) : content;
  };
  const chunks = parseXml(sheet, {
    open(name, attributes) {
      if (name === 'row') [cells, column, line] = [[], -1, Number(attributes.r) || line + 1];
      else if (name === 'c')
        [cell, content, column] = [attributes, '', attributes.r ? columnOf(attributes.r) : column + 1];
    },
    close(name, text) {
      if (name === 'v' || name === 't') content += text;
      else if (name === 'c' && content !== '') {
        if (column >= LIMITS.columns) throw new TooLargeError(`A sheet has more than ${LIMITS.columns} columns`);
        while (cells.length < column) cells.push('');
        cells[column] = shown().trim();
      } else if (name === 'row' && cells.some(Boolean)) rows.push({ line, cells });
    },
  });
  for await (const chunk of chunks) {
    void chunk;
    yield rows;
    rows = [];
  }
}
