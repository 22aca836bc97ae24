import fc from 'fast-check';
import { chunkText } from './chunk';
import { sentencesOf } from './sentences';

const byWords = (tokens: number, overlap: number) => ({ tokens, overlap, tokensIn: () => 1 });
const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean);

describe('chunking', () => {
  it('ends sentences only where they end', () => {
    const text =
      'Dr. Lee gave 0.5 mg i.v. Lorazepam vs. placebo. T. solium causes it,\nas in grade 1. Is it rare? Yes.\n1. First item\n- Second';
    expect(sentencesOf(text).map(({ words }) => words.join(' '))).toEqual([
      'Dr. Lee gave 0.5 mg i.v. Lorazepam vs. placebo.',
      'T. solium causes it, as in grade 1.',
      'Is it rare?',
      'Yes.',
      '1. First item',
      '- Second',
    ]);
  });

  it('packs whole sentences, and repeats the last of them', () => {
    expect(chunkText('One a b. Two c d. Three e.\n\nFour f g.', byWords(8, 3))).toEqual([
      'One a b. Two c d. Three e.',
      'Three e.\nFour f g.',
    ]);
  });

  it('loses no word and keeps to the size, whatever the text', () => {
    const word = fc.constantFrom('word', 'End.', 'Next', '\n\n', '\n- item', 'e.g.');
    fc.assert(
      fc.property(fc.array(word, { maxLength: 80 }), fc.integer({ min: 1, max: 20 }), (words, size) => {
        const text = words.join(' ');
        expect(chunkText(text, byWords(size, 0)).flatMap(wordsOf)).toEqual(wordsOf(text));
        for (const chunk of chunkText(text, byWords(size, size / 2)))
          expect(wordsOf(chunk).length).toBeLessThanOrEqual(size);
      }),
    );
  });
});
