import { InputError, parseJson } from '#engine';
import { type Document, type Reading, tagsOf, titleFromName } from './document';

/** A document, or why the record is none. */
function documentOf(record: unknown, name: string, place: string): Document | string {
  if (typeof record !== 'object' || record === null) return `${place} is not a JSON object`;
  const fields = new Map(Object.entries(record).map(([key, value]) => [key.trim().toLowerCase(), value as unknown]));
  const field = (...keys: string[]): string | undefined =>
    keys.map((key) => fields.get(key)).find((value): value is string => typeof value === 'string' && !!value.trim());
  const text = field('content', 'text', 'contents');
  if (text === undefined) return `${place} has no text under "content"`;
  return {
    title: field('title') ?? titleFromName(name),
    source: field('source', 'url') ?? `${name}, ${place}`,
    tags: tagsOf(fields.get('tags')),
    sections: [{ text }],
  };
}

/** One `{title, content}` a line, or a JSON array of them. */
export function readJsonLines(text: string, name: string): Reading {
  const whole = parseJson(text);
  const outcomes = Array.isArray(whole)
    ? whole.map((record, index) => documentOf(record, name, `item ${index + 1}`))
    : (whole ? [text] : text.split('\n')).flatMap((line, index) =>
        line.trim() ? [documentOf(parseJson(line.trim()), name, `line ${index + 1}`)] : [],
      );
  const documents = outcomes.filter((outcome) => typeof outcome !== 'string');
  const problems = outcomes.filter((outcome) => typeof outcome === 'string');
  if (documents.length === 0 && problems.length > 0) throw new InputError(problems[0]!);
  return { documents, problems };
}
