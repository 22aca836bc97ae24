import type { ChatMessage } from './chat';

const PIECE = /[A-Za-z]+|\s{2,}|[^ ]/g;
const WORD = /[^\s]*[\p{L}\p{N}][^\s]*/gu;
const LETTERS_PER_TOKEN = 5;
/** Role markers, and the system text that some chat templates add. */
const TOKENS_PER_MESSAGE = 8;
const TOKENS_PER_PROMPT = 32;

/**
 * A count that errs on the high side without knowing the model's tokenizer. Each digit and each mark
 * is a token, as in the Qwen and Llama 2 vocabularies: tables of vital signs are far denser than prose.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECE)) tokens += Math.ceil(piece.length / LETTERS_PER_TOKEN);
  return tokens;
}

export function estimatePromptTokens(messages: readonly ChatMessage[]): number {
  return messages.reduce((sum, { content }) => sum + TOKENS_PER_MESSAGE + estimateTokens(content), TOKENS_PER_PROMPT);
}

/** A count that errs on the low side: tokenizers do not merge words across spaces. */
export function fewestPromptTokens(messages: readonly ChatMessage[]): number {
  return messages.reduce((sum, { content }) => sum + (content.match(WORD)?.length ?? 0), 0);
}
