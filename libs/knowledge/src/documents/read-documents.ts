import { basename, extname } from 'node:path';
import { InputError } from '#engine';
import { decodeText } from './decode-text';
import { type Reading, titleFromName } from './document';
import { readHtml } from './html';
import { readJsonLines } from './json-lines';
import { readMarkdown } from './markdown';
import { readMedquad } from './medquad';
import { readPdf } from './pdf';

type Reader = (bytes: Uint8Array, name: string) => Promise<Reading>;

const plainText: Reader = async (bytes, name) => ({
  documents: [{ title: titleFromName(name), source: name, tags: [], sections: [{ text: decodeText(bytes) }] }],
});
const markdown: Reader = async (bytes, name) => readMarkdown(decodeText(bytes), name);
const html: Reader = async (bytes, name) => readHtml(decodeText(bytes), name);
const medquad: Reader = async (bytes, name) => readMedquad(decodeText(bytes), name);
const jsonLines: Reader = async (bytes, name) => readJsonLines(decodeText(bytes), name);

const READERS = new Map(
  Object.entries({
    '.md': markdown,
    '.markdown': markdown,
    '.txt': plainText,
    '.text': plainText,
    '.html': html,
    '.htm': html,
    '.xhtml': html,
    '.pdf': readPdf,
    '.jsonl': jsonLines,
    '.ndjson': jsonLines,
    '.json': jsonLines,
    '.xml': medquad,
  }),
);

const readerFor = (path: string): Reader | undefined => READERS.get(extname(path).toLowerCase());

export function isDocumentName(path: string): boolean {
  return readerFor(path) !== undefined;
}

/** Throws `InputError` for a file that cannot be read at all. */
export async function readDocuments(path: string, bytes: Uint8Array): Promise<Reading> {
  const reader = readerFor(path);
  if (!reader) throw new InputError(`its name does not end in ${[...READERS.keys()].join(', ')}`);
  return reader(bytes, basename(path));
}
