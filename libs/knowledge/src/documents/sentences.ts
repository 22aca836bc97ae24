export interface Sentence {
  readonly words: readonly string[];
  readonly startsParagraph: boolean;
}

/** A blank line, or a line that opens a list item or a table row. Other line breaks are only wrapping. */
const PARAGRAPH_BREAK = /\n[^\S\n]*(?:\n|(?=[-*+•|][ \t]|\d{1,2}[.)][ \t]))/;
const SENTENCE_END = /[.!?。！？]["'”’)\]]*$/;
const SENTENCE_START = /^["'“‘([]*[^\p{Ll}]/u;
const ABBREVIATION = /^\(?(?:dr|mr|mrs|ms|prof|st|vs|fig|figs|no|approx|ca|cf|al|(?:[a-z]\.)+[a-z]|\d{1,2})\.$/i;
/** Longer runs without a space are not words, and are cut so that they fit a chunk. */
const WORD = /\S{1,100}/gu;

export function sentencesOf(text: string): Sentence[] {
  const sentences: Sentence[] = [];
  for (const paragraph of text.split(PARAGRAPH_BREAK)) {
    const words = paragraph.replace(/(?<=[。！？])/g, ' ').match(WORD) ?? [];
    let start = 0;
    words.forEach((word, index) => {
      const next = words[index + 1];
      // "1." opens a list item, but "grade 1." ends a sentence.
      const abbreviated = (): boolean => ABBREVIATION.test(word) && (index === start || !/^\d/.test(word));
      if (next !== undefined && !(SENTENCE_END.test(word) && SENTENCE_START.test(next) && !abbreviated())) return;
      sentences.push({ words: words.slice(start, index + 1), startsParagraph: start === 0 });
      start = index + 1;
    });
  }
  return sentences;
}
