import { inSentence, statedText } from '../../course-wording';
import type { Finding } from '../../events';
import { isInsufficient, type Assessed } from '../../state';
import { clipped, sentencesOf } from '../../wording';
import { LABEL, type LabelledPassage } from '../citations';
import { claimsIn, type Claim } from './claims';
import { groundsIn, type Shown } from './grounds';
import { SPELLED } from './spelled';

/** It follows the number. */
export const UNSUPPORTED = '[unsupported]';
/** It takes the place of the id. */
export const UNSUPPORTED_CITATION = '[unsupported citation]';
const MARKED_NUMBER = new RegExp(`(?:[\\d.,]*\\d|${SPELLED})(?: ?%| per ?cent)? (?=\\[unsupported\\])`, 'gi');
const RISK_WITHHELD = '[A sentence on the risk is withheld.]';

/** What one call showed the model, with what it may cite. */
export interface Sources extends Shown {
  readonly findings: readonly Finding[];
  readonly passages: readonly LabelledPassage[];
}

/** A model's words as a person may read them. */
interface CheckedText {
  /** Each id is put in words, and what is unsupported is marked. */
  readonly text: string;
  /** The unsupported numbers and citations, as they were written. */
  readonly unsupported: readonly string[];
  /** The ids of the findings and passages that it names. */
  readonly cited: readonly string[];
}

/** A colleague who read the number would repeat it, and would then have been shown it. */
export function withoutUnsupported(text: string): string {
  return text.replace(MARKED_NUMBER, '');
}

function withoutRisk({ bands }: Assessed, text: string): string {
  const statesRisk = (sentence: string): boolean =>
    /risk|mortality|chance|probab/i.test(sentence) &&
    (/%|percent/.test(sentence) || bands.some(({ name }) => sentence.toLowerCase().split(/\W+/).includes(name)));
  return sentencesOf(text)
    .map((sentence) => (statesRisk(sentence) ? RISK_WITHHELD : sentence))
    .join(' ');
}

/** Checks each text of one answer. In advice, a time to wait needs no support, and a bound is a target. */
export function textCheck(state: Assessed, sources: Sources): (text: string, isAdvice?: boolean) => CheckedText {
  const { catalogue } = state.pinned;
  const isGrounded = groundsIn(state, sources);
  const wordsOf = (finding: Finding): string =>
    `[${inSentence(statedText({ ...finding, trend: 'stable', note: undefined }, catalogue))}]`;
  const citable = new Map<string, { id: string; words(): string }>([
    ...sources.findings.map((finding) => [finding.id, { id: finding.id, words: () => wordsOf(finding) }] as const),
    ...sources.passages.map(({ label, id, title }) => [label, { id, words: () => `“${clipped(title)}”` }] as const),
  ]);
  const inWords = (label: string): string => {
    const guessed = state.evidence.findings.find(({ id }) => id === label);
    return (
      citable.get(label)?.words() ?? (guessed ? `${wordsOf(guessed)} ${UNSUPPORTED_CITATION}` : UNSUPPORTED_CITATION)
    );
  };

  return (written, isAdvice = false) => {
    const line = clipped(written);
    const needsSupport = ({ kind }: Claim): boolean => !isAdvice || kind !== 'interval';
    const claims = claimsIn(line, catalogue)
      .map((claim) => (isAdvice && claim.beyond ? { ...claim, isTarget: true } : claim))
      .filter((claim) => needsSupport(claim) && !isGrounded(claim));
    const cuts = [0, ...claims.map(({ end }) => end)];
    const marked = cuts.map((from, index) => line.slice(from, cuts[index + 1])).join(` ${UNSUPPORTED}`);
    const labels = line.match(LABEL)?.map((label) => label.toUpperCase()) ?? [];
    const text = marked
      .replace(/\[([FP]\d+(?:, ?[FP]\d+)*)\]/gi, '$1')
      .replace(LABEL, (label) => inWords(label.toUpperCase()));
    return {
      text: isInsufficient(state) ? withoutRisk(state, text) : text,
      unsupported: [...claims.map(({ quote }) => quote), ...labels.filter((label) => !citable.has(label))],
      cited: labels.flatMap((label) => citable.get(label)?.id ?? []),
    };
  };
}
