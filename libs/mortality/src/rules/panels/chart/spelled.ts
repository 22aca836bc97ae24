const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');

const anyOf = (words: readonly string[]): string => `(?:${words.join('|')})\\b`;
const DIGIT = anyOf(SMALL.slice(0, 10));
const BELOW_HUNDRED = `(?:${anyOf(TENS)}(?:[ -]${DIGIT})?|${anyOf(SMALL)})`;
const HUNDREDS = `(?:a|${DIGIT}) hundred\\b(?: (?:and )?${BELOW_HUNDRED})?`;

/** The pattern of an English number under a thousand, such as `ninety-five` or `nine point nine`. It has no groups. */
export const SPELLED = `\\b(?:${HUNDREDS}|${BELOW_HUNDRED})(?: point(?: ${DIGIT})+)?`;

function withWord(sum: number, word: string): number {
  if (word === 'hundred') return (sum || 1) * 100;
  return sum + (TENS.includes(word) ? 20 + 10 * TENS.indexOf(word) : Math.max(SMALL.indexOf(word), 0));
}

/** Of a text that matches `SPELLED`. */
export function inDigits(spelled: string): string {
  const [whole = '', fraction] = spelled.toLowerCase().split(' point ');
  const decimals = fraction?.split(' ').map((word) => SMALL.indexOf(word));
  return `${whole.split(/[ -]/).reduce(withWord, 0)}${decimals ? `.${decimals.join('')}` : ''}`;
}
