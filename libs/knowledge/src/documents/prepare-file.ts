import { stripVTControlCharacters } from 'node:util';
import { InputError } from '#engine';
import { shortDigest } from '../digest';
import type { CorpusFile, StoredPassage } from '../stores/corpus-store';
import { type Chunking, chunkText } from './chunk';
import type { Document } from './document';
import { readDocuments } from './read-documents';

export interface PreparedFile {
  readonly file: CorpusFile;
  readonly passages: readonly StoredPassage[];
  readonly problems: readonly string[];
}

const LONGEST_TITLE = 200;
const LONGEST_SOURCE = 1000;
/** Control characters other than tabs and line feeds, soft hyphens, and the invisible marks that reorder text. */
const INVISIBLE = /[^\P{Cc}\t\n\v\f\r]|[\u00ad\u200b\u202a-\u202e\u2066-\u2069\ufeff]/gu;

const visible = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(INVISIBLE, '')
    .replace(/\p{Cs}/gu, '\ufffd');
const oneLine = (text: string, length: number): string => visible(text.replace(/\s+/g, ' ').trim().slice(0, length));

function passagesOf(document: Document, chunking: Chunking): Omit<StoredPassage, 'file'>[] {
  const title = oneLine(document.title, LONGEST_TITLE);
  return document.sections.flatMap(({ heading = '', page, text }) => {
    const part = oneLine(heading, LONGEST_TITLE);
    const about = {
      title: part && part !== title ? `${title}: ${part}` : title,
      source: oneLine(document.source, LONGEST_SOURCE) + (page ? `, page ${page}` : ''),
      tags: document.tags,
    };
    return chunkText(visible(text), chunking).map((chunk) => ({
      id: shortDigest([about, chunk], 12),
      ...about,
      text: chunk,
    }));
  });
}

export function fileIdentity(bytes: Uint8Array, chunking: Chunking): Pick<CorpusFile, 'content' | 'chunking'> {
  return { content: shortDigest(bytes), chunking: `${chunking.tokens}/${chunking.overlap}` };
}

/** Cuts a file into passages. Throws `InputError` where it gives none. */
export async function prepareFile(path: string, bytes: Uint8Array, chunking: Chunking): Promise<PreparedFile> {
  const { documents, problems = [] } = await readDocuments(path, bytes);
  const all = documents.flatMap((document) => passagesOf(document, chunking));
  const distinct = new Map(all.map((passage) => [passage.id, passage]));
  if (distinct.size === 0) throw new EmptyFileError('it holds no text');
  const identity = fileIdentity(bytes, chunking);
  const key = shortDigest([identity, [...distinct.keys()]]);
  const passages = [...distinct.values()].map((passage) => ({ ...passage, file: key }));
  return { file: { path, ...identity, key, passages: passages.length }, passages, problems };
}

/** Worth naming, but nothing was lost. */
export class EmptyFileError extends InputError {}
