import { InputError, messageOf } from '#engine';
import { type Reading, titleFromName } from './document';

const SENTENCE_END = /[.!?:]["'”’)\]]*$/;

/** Drops running heads and page numbers: first or last lines that recur on most pages, apart from their digits. */
function withoutFurniture(pages: readonly string[]): string[] {
  const shape = (line: string): string => line.trim().replace(/\d+/g, '#');
  const lines = pages.map((page) => page.trim().split('\n'));
  const counts = new Map<string, number>();
  for (const page of lines) {
    for (const edge of new Set([page[0]!, page.at(-1)!].map(shape))) counts.set(edge, (counts.get(edge) ?? 0) + 1);
  }
  const recurs = (line: string): boolean => (counts.get(shape(line)) ?? 0) > Math.max(2, pages.length / 3);
  return lines.map((page) =>
    page.filter((line, row) => page.length < 3 || !((row === 0 || row === page.length - 1) && recurs(line))).join('\n'),
  );
}

/** A sentence that runs over a page break goes to the page where it began. */
function withWholeSentences(pages: readonly string[]): string[] {
  const joined = [...pages];
  for (let page = 0; page + 1 < joined.length; page++) {
    const rest = /^\p{Ll}[\s\S]{0,600}?[.!?](?=\s|$)/u.exec(joined[page + 1]!)?.[0];
    if (!rest || SENTENCE_END.test(joined[page]!)) continue;
    joined[page] += `\n${rest}`;
    joined[page + 1] = joined[page + 1]!.slice(rest.length);
  }
  return joined;
}

async function extract(bytes: Uint8Array): Promise<{ pages: string[]; title?: unknown }> {
  const { extractText, getDocumentProxy, getMeta } = await import('unpdf');
  try {
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { isEvalSupported: false, verbosity: 0 });
    try {
      return { pages: (await extractText(pdf)).text, title: (await getMeta(pdf)).info.Title };
    } finally {
      await pdf.destroy();
    }
  } catch (error) {
    const locked = (error as Error).name === 'PasswordException';
    throw new InputError(locked ? 'it is protected by a password' : `it is not a readable PDF (${messageOf(error)})`);
  }
}

export async function readPdf(bytes: Uint8Array, name: string): Promise<Reading> {
  const { pages, title } = await extract(bytes);
  if (pages.every((page) => !page.trim())) throw new InputError('it has no text layer; a scan needs OCR first');
  const sections = withWholeSentences(withoutFurniture(pages)).map((text, index) => ({
    page: index + 1,
    text: text.replace(/(?<=\p{Ll})-\n(?=\p{Ll})/gu, ''),
  }));
  const named = (typeof title === 'string' && title.trim()) || titleFromName(name);
  return { documents: [{ title: named, source: name, tags: [], sections }] };
}
