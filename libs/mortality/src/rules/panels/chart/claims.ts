import type { Catalogue } from '#ehr/pure';
import type { Side } from '../../bedside/readings';
import { AGE, mentionsIn, type Mention } from './names';
import { inDigits, SPELLED } from './spelled';

/** A number in a text, with what the words around it say that it is. */
export interface Claim {
  readonly value: number;
  /** How far the true value may lie from it, given the digits that were written. */
  readonly rounding: number;
  /** `risk` is a percentage of deaths, and `interval` is a time to wait, as in "repeat in 2 hours". */
  readonly kind: 'value' | 'percent' | 'risk' | 'hour' | 'duration' | 'interval';
  /** The measures that it may be said of. */
  readonly subjects: readonly string[];
  /** The side of it on which the measure is said to lie, as in "above 2". */
  readonly beyond?: Side;
  /** It says what should be, or might come to be, as in "keep MAP above 65" or "the normal range is 3.5 to 5". */
  readonly isTarget: boolean;
  /** As in "7/15". */
  readonly isOutOf: boolean;
  /** Where the number ends, with its percent sign. */
  readonly end: number;
  /** The number with a few of its words, for a warning. */
  readonly quote: string;
}

/** The digits of a name, such as FiO2, B12 or a 12-lead ECG, and of the unit ×10⁹, are no number. */
const DIGITS =
  /(?<![\p{L}\d^]|\d[.,]|COVID-)(?!12.lead|10(?:[⁹³]|[\^*]\d)|(?<=[x×] ?)10)(\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+|,\d\d?(?!\d))?|\.\d+)( ?%| per ?cent\b)?|(?<=\bh|\bK|\bpH|\bGCS|\bMAP)(\d+(?:\.\d+)?)/giu;
const NUMBER = new RegExp(`${DIGITS.source}|(${SPELLED})( per ?cent\\b)?`, DIGITS.flags);
/** Most numbers in words only count something, as in "one reading" or "two organs". A value stands between these. */
const VALUE_LEAD = /(?:^|\b(?:of|is|was|at|to|from|now|near|about|around|above|below|over|under|reach\w*)|[:=(]) ?$/i;
const VALUE_END =
  /^(?:$|[.,;:)!?]| (?:\S+\/\S+|mmHg|degrees|beats|milli\w+|out of|at|and|but|with|in|on|is|was|which|despite|since|(?:suggest|indicat|show|mean)\w*)\b)/i;
const RISK = /risk|fatal|mortal|death|\bdie|dying|lethal|surviv|chance|probability|likelihood/i;
const RISK_FOLLOWS = new RegExp(`^ (?:of )?(?:${RISK.source})`, 'i');
const HOUR_PRECEDES = /(?:@|\bh|\bhours? )$|(?:\bhours |\bh)[\d.]+(?: to | and |[-–])$/i;
const TIME_FOLLOWS = /^(?:(?: to |[-–])[\d.]+)?[ -]?(?:hours?|hourly|hrs?|h|minutes?|mins?|days?)\b/i;
const WAIT_PRECEDES = /\b(?:in|within|every|after) (?:\d+(?: to |[-–]))?$/i;
const AGE_FOLLOWS = /^[ -]?(?:years?|yo|y\/o)\b/i;
const ABOVE_PRECEDES = /(?:[>≥]=?|\b(?:above|over|(?:more|greater|higher) than|least|exceed\w*)) ?$/i;
const BELOW_PRECEDES = /(?:[<≤]=?|\b(?:below|under|(?:less|lower) than|most)) ?$/i;
const TARGET =
  /\b(?:keep|maintain|target|goal|aim|titrat|ensur|restor|achiev|threshold|limit|range|reference|normal|should|if\b|until|unless)/i;
const CLAUSE_BREAK = /,|\b(?:and|with|but|while|despite|plus|or|in|on)\b/i;
/** After a break, a number is still about the same measure only where nothing but these lead up to it. */
const CARRIES_ON =
  /^(?:[^\p{L}]|\b(?:and|then|now|still|last|later|was|is|at|hours?|h|to|from|up|down|above|below|since|(?:ris|ros|fall|fell|peak|dropp|increas|decreas)\w*)\b)*$/iu;
const UNIT = /\S*\/\S+|\bmmHg\b/gi;
const MOST_WORDS_BETWEEN = 6;
/** In characters. Nothing further from a number bears on it, which keeps a long text's cost in step with its length. */
const REACH = 120;

function isAbout(between: string): boolean {
  if (/[;!?]|\.\s/.test(between)) return false;
  const words = between.replace(UNIT, ' ');
  const [own = '', ...later] = words.split(CLAUSE_BREAK);
  return (own.match(/\p{L}+/gu)?.length ?? 0) <= MOST_WORDS_BETWEEN && later.every((part) => CARRIES_ON.test(part));
}

/** `sinceSubject` is the text from the name of the number's measure up to it, where it has one. */
function kindOf(before: string, after: string, isPercent: boolean, sinceSubject?: string): Claim['kind'] {
  if (isPercent) {
    const sentence = `${before.split(/[.;!?] /).at(-1)} ${after.split(/[.;!?] /)[0]}`;
    return RISK_FOLLOWS.test(after) || RISK.test(sinceSubject ?? sentence) ? 'risk' : 'percent';
  }
  if (HOUR_PRECEDES.test(before)) return 'hour';
  if (!TIME_FOLLOWS.test(after) || /^ h\d/.test(after)) return 'value';
  return WAIT_PRECEDES.test(before) ? 'interval' : /\bat $/i.test(before) ? 'hour' : 'duration';
}

/**
 * Every number that a text states, in digits or in English words. The text is on one line. Reading a number's words is
 * the costly part, so `isWanted` can pass over it by its value.
 */
export function claimsIn(text: string, catalogue: Catalogue, isWanted?: (value: number) => boolean): Claim[] {
  let mentions: Mention[] | undefined;
  return [...text.matchAll(NUMBER)].flatMap((match) => {
    const { 0: whole, 1: apart, 3: joined, 4: spelled, index: start } = match;
    const written = (apart ?? joined ?? inDigits(spelled!)).replace(/,(?=\d{3})/g, '').replace(',', '.');
    if (isWanted?.(Number(written)) === false) return [];

    mentions ??= mentionsIn(text, catalogue);
    const percent = match[2] ?? match[5];
    const end = start + whole.length;
    const [before, after] = [text.slice(Math.max(0, start - REACH), start), text.slice(end, end + REACH)];
    const isNamed = (mention?: Mention): mention is Mention =>
      mention !== undefined && start - mention.end < REACH && isAbout(text.slice(mention.end, start));
    const [earlier, later] = [mentions.findLast((it) => it.end <= start), mentions.find((it) => it.start >= end)];
    const named = isNamed(earlier) ? earlier : undefined;
    const trailing =
      later && /^ ?(?:\S+\/\S+ |mmHg )?(?:of )?$/.test(after.slice(0, later.start - end)) ? later : undefined;
    const numbersAList = !named && /(?:^|[.;:,] |\()$/.test(before) && /^\d[.)] /.test(whole + after);
    if (numbersAList) return [];

    const subjects = AGE_FOLLOWS.test(after) ? [AGE] : [...(named?.subjects ?? []), ...(trailing?.subjects ?? [])];
    const sinceSubject = named ? text.slice(named.start, start) : trailing && '';
    const kind = kindOf(before, after, percent !== undefined, sinceSubject);
    const isValue = named && VALUE_LEAD.test(text.slice(named.end, start)) && VALUE_END.test(after);
    if (spelled && kind === 'value' && !isValue && !AGE_FOLLOWS.test(after)) return [];

    const quote =
      named && kind !== 'risk'
        ? text.slice(named.start, end)
        : `${/(?:[^\s.;,]+ ){0,2}$/.exec(before)![0]}${whole}${/^[ -]\p{L}[\p{L}\d]*/u.exec(after)?.[0] ?? ''}`;
    return {
      value: Number(written),
      rounding: 0.5 / 10 ** (written.split('.')[1]?.length ?? 0),
      kind,
      subjects,
      beyond: ABOVE_PRECEDES.test(before) ? 'high' : BELOW_PRECEDES.test(before) ? 'low' : undefined,
      isTarget: TARGET.test(before.split(/[.;!?] /).at(-1)!),
      isOutOf: /\d(?:\/| (?:out )?of )$/.test(before),
      end,
      quote,
    };
  });
}
