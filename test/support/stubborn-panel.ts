import type { ScriptedCall } from '../../libs/llm/src/scripted/script';

/** A chat template adds about this many tokens to a system and a user message. */
export const TEMPLATE_TOKENS = 13;

const WORDS =
  'lactate of 5.6 is rising with a mean pressure of 58 and little urine, which supports the risk although'.split(' ');
const BANDS = ['high', 'medium', 'low'];

const words = (count: number, first: string): string =>
  [first, ...Array.from({ length: count - 1 }, (_, index) => WORDS[index % WORDS.length])].join(' ');

/** The dearest panel under the default prompts: it never agrees, and writes as many words as it is allowed. */
export function stubbornAnswer({ schema, text }: ScriptedCall): object {
  const fields = (schema as any).properties;
  if (fields.verdict) return { report: words(50, 'Overall'), verdict: 'high' };
  // Passage labels run on from seat to seat, three to each.
  const seat = Math.ceil(Number(/^P(\d+) /m.exec(text)?.[1] ?? 1) / 3);
  const argued = { citations: fields.citations.items.enum?.slice(0, 4) ?? [], confidence: 3 };
  if (fields.vote) return { ...argued, reason: words(50, `Seat${seat}`), vote: BANDS[seat - 1] };
  const answer = seat === 1 ? 'agree' : 'disagree';
  return { ...argued, reason: words(25, `Seat${seat}`), answer, alternative: BANDS[Math.max(1, seat - 1)] };
}
