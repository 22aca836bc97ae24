import { type Sentence, sentencesOf } from './sentences';

export interface Chunking {
  readonly tokens: number;
  readonly overlap: number;
  tokensIn(word: string): number;
}

interface Piece extends Sentence {
  readonly tokens: number;
}

/** Close to WordPiece on medical English, for when there is no tokenizer. */
export function estimateTokensIn(word: string): number {
  const parts = word.match(/[a-z]{1,8}|\d{1,3}|\S/giu);
  return parts?.length ?? 0;
}

/** The sentence itself, or its parts where it alone is too long for a chunk. */
function piecesOf(sentence: Sentence, { tokens: room, tokensIn }: Chunking): Piece[] {
  const pieces = [{ words: [] as string[], tokens: 0, startsParagraph: sentence.startsParagraph }];
  for (const word of sentence.words) {
    const tokens = tokensIn(word);
    if (pieces.at(-1)!.tokens > 0 && pieces.at(-1)!.tokens + tokens > room) {
      pieces.push({ words: [], tokens: 0, startsParagraph: false });
    }
    pieces.at(-1)!.words.push(word);
    pieces.at(-1)!.tokens += tokens;
  }
  return pieces;
}

function joined(pieces: readonly Piece[]): string {
  return pieces
    .map(({ words, startsParagraph }) => (startsParagraph ? '\n' : ' ') + words.join(' '))
    .join('')
    .slice(1);
}

/** Packs whole sentences into chunks. Each chunk repeats the last sentences of the one before, up to the overlap. */
export function chunkText(text: string, chunking: Chunking): string[] {
  const chunks: string[] = [];
  const current: Piece[] = [];
  let tokens = 0;
  for (const piece of sentencesOf(text).flatMap((sentence) => piecesOf(sentence, chunking))) {
    if (current.length > 0 && tokens + piece.tokens > chunking.tokens) {
      chunks.push(joined(current));
      const room = Math.min(chunking.overlap, chunking.tokens - piece.tokens);
      while (current.length > 0 && tokens > room) tokens -= current.shift()!.tokens;
    }
    current.push(piece);
    tokens += piece.tokens;
  }
  return current.length > 0 ? [...chunks, joined(current)] : chunks;
}
