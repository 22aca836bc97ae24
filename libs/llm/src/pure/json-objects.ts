import { isRecord, parseJson } from '#engine';

/** Byte order marks, zero-width characters and no-break spaces, which JSON does not count as white space. */
const ODD_SPACE = /[\s\u200b-\u200f\u2060]/;
const CLOSING_QUOTES: Readonly<Record<string, string>> = { '"': '"', '“': '”"', '”': '”"' };
const ESCAPE = /^\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/;
const OBJECT_START = /\{[\s\u200b-\u200f\u2060]*["“”}]/g;

interface FoundObject {
  readonly value: Record<string, unknown>;
  readonly start: number;
  readonly end: number;
}

export interface FoundObjects {
  readonly objects: readonly FoundObject[];
  /** The text ends inside an object. */
  readonly unfinished: boolean;
  /** The last object's braces close, but what is between them is not JSON. */
  readonly endsMalformed: boolean;
}

/** Copies a string literal, escaping what a model left raw: line breaks, tabs and lone backslashes. */
function readString(text: string, start: number, closers: string): { json: string; end: number } {
  let json = '"';
  let index = start + 1;
  while (index < text.length && !closers.includes(text.charAt(index))) {
    const escape = text[index] === '\\' ? ESCAPE.exec(text.slice(index, index + 6))?.[0] : undefined;
    const needlesslyEscaped = text.startsWith("\\'", index);
    if (!needlesslyEscaped) json += escape ?? JSON.stringify(text[index]).slice(1, -1);
    index += escape?.length ?? 1;
  }
  return { json: `${json}"`, end: index };
}

/** Copies one object in standard spelling. No value, key or bracket is ever added. */
function readObject(text: string, start: number): { json: string; end: number } | undefined {
  const parts: string[] = [];
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    const character = text.charAt(index);
    const closers = CLOSING_QUOTES[character];
    if (closers) {
      const { json, end } = readString(text, index, closers);
      parts.push(json);
      index = end;
    } else if (ODD_SPACE.test(character)) {
      if (parts.at(-1) !== ',') parts.push(' ');
    } else {
      if ('}]'.includes(character) && parts.at(-1) === ',') parts.pop();
      parts.push(character === '−' ? '-' : character);
      if (character === '{') depth++;
      if (character === '}' && --depth === 0) return { json: parts.join(''), end: index };
    }
  }
  return undefined;
}

/** The outermost JSON objects in a text, whatever prose or fences surround them. */
export function findJsonObjects(text: string): FoundObjects {
  const whole = parseJson(text);
  if (isRecord(whole)) {
    return { objects: [{ value: whole, start: 0, end: text.length }], unfinished: false, endsMalformed: false };
  }
  const objects: FoundObject[] = [];
  const starts = new RegExp(OBJECT_START);
  let endsMalformed = false;
  for (let start = starts.exec(text); start; start = starts.exec(text)) {
    const read = readObject(text, start.index);
    if (!read) return { objects, unfinished: true, endsMalformed };
    const value = parseJson(read.json);
    if (isRecord(value)) objects.push({ value, start: start.index, end: read.end });
    endsMalformed = !isRecord(value);
    starts.lastIndex = read.end + 1;
  }
  return { objects, unfinished: false, endsMalformed };
}
