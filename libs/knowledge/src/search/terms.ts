import { stem } from 'porter2';

// Negations and single letters other than "a" and "i" stay: "no fever", "vitamin d" and "t cell" need them.
const STOP_WORDS = new Set(
  (
    'a about an and any are as at be been being but by can could did do does for from had has have he her his how i ' +
    'if in into is it its may might of on or our she should so such than that the their them then there these they ' +
    'this those to was we were what when where which while who whom why will with would you your'
  ).split(' '),
);

const LONGEST_TERM = 64;
/** Well under the 1,024 clauses that a search server accepts. */
const MOST_QUERY_TERMS = 400;
const TITLE_WEIGHT = 2;

const stems = new Map<string, string>();

function stemOf(word: string): string {
  let known = stems.get(word);
  if (known === undefined) {
    if (stems.size > 200_000) stems.clear();
    stems.set(word, (known = stem(word)));
  }
  return known;
}

/** The words by which a text is found. Both back ends index these, so they agree on what matches. */
function termsOf(text: string): string[] {
  const folded = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/['’]s\b/g, '');
  const words = folded.match(/\d+\.\d+|\p{Script=Han}|[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => word.length <= LONGEST_TERM && !STOP_WORDS.has(word)).map(stemOf);
}

export function passageTerms({ title, text }: { readonly title: string; readonly text: string }): string[] {
  return termsOf(`${`${title} `.repeat(TITLE_WEIGHT)}${text}`);
}

export function queryTerms(query: string): string[] {
  return [...new Set(termsOf(query))].slice(0, MOST_QUERY_TERMS);
}
