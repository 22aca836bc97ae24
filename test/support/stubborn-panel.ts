import type { ScriptedCall } from '../../libs/llm/src/scripted/script';

/** A chat template adds about this many tokens to a system and a user message. */
export const TEMPLATE_TOKENS = 13;

const WORDS =
  'lactate of 5.6 is rising with a mean pressure of 58 and little urine, which supports the risk although'.split(' ');
/** With no number, since one that the chart lacks would be asked for again. */
const PLAIN_WORDS =
  'a rising lactate with a falling mean pressure and little urine suggests hypoperfusion from sepsis, although'.split(
    ' ',
  );
const BANDS = ['high', 'medium', 'low'];

const words = (count: number, first: string, from = WORDS): string =>
  [first, ...Array.from({ length: count - 1 }, (_, index) => from[index % from.length])].join(' ');

/** The start that all calls of one deliberation share: the system's text and the chart. */
export const sharedPrefixOf = (text: string): string => text.split(/\n\nYou (?:are|lead) /)[0]!;

/** Passage labels run on from seat to seat, three to each. */
const seatIn = (text: string): number => Math.ceil(Number(/^P(\d+) /m.exec(text)?.[1] ?? 1) / 3);

const rolesByChart = new Map<string, Set<string>>();

/** A doctor who reads the chart may be shown no passage, so it is numbered by when it first spoke of this chart. */
function turnOf(text: string): number {
  const chart = sharedPrefixOf(text);
  const role = text.slice(chart.length).split('(')[0]!;
  const roles = (rolesByChart.get(chart) ?? new Set<string>()).add(role);
  rolesByChart.set(chart, roles);
  return [...roles].indexOf(role) + 1;
}

/** Those who dissent swap their bands in each round, since the rounds stop where no vote moves. */
function chartAnswer(fields: any, text: string): object {
  const plain = (count: number, first: string): string => words(count, first, PLAIN_WORDS);
  const remarks = { doubt: plain(15, 'Perhaps'), check: plain(15, `Check${text.length}`) };
  if (fields.verdict) return { report: plain(50, 'Overall'), ...remarks, verdict: 'high' };
  if (fields.citations) {
    const citations = fields.citations.items.enum?.slice(0, 4) ?? [];
    const seat = turnOf(text);
    return { reason: plain(40, `Seat${seat}`), ...remarks, citations, vote: BANDS[seat - 1], confidence: 3 };
  }
  const [, own, name] = /You said (\w+): "(\w+)/.exec(text)!;
  return { reason: plain(25, name!), vote: { high: 'high', medium: 'low', low: 'medium' }[own!], confidence: 3 };
}

/** The dearest panel under the default prompts: it never agrees, and writes as many words as it is allowed. */
export function stubbornAnswer({ schema, text }: ScriptedCall): object {
  const fields = (schema as any).properties;
  if (fields.doubt || (fields.vote && !fields.citations)) return chartAnswer(fields, text);
  if (fields.verdict) return { report: words(50, 'Overall'), verdict: 'high' };
  const seat = seatIn(text);
  const argued = { citations: fields.citations.items.enum?.slice(0, 4) ?? [], confidence: 3 };
  if (fields.vote) return { ...argued, reason: words(50, `Seat${seat}`), vote: BANDS[seat - 1] };
  const answer = seat === 1 ? 'agree' : 'disagree';
  return { ...argued, reason: words(25, `Seat${seat}`), answer, alternative: BANDS[Math.max(1, seat - 1)] };
}
