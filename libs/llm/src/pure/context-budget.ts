import type { ChatMessage, JsonSchema, ModelChoice } from './chat';
import { withSchema } from './messages';
import { estimatePromptTokens } from './token-estimate';

interface Prompt {
  readonly messages: readonly ChatMessage[];
  readonly schema?: JsonSchema;
}

/** The schema counts too, since a server without structured output is given it in the prompt. */
export function promptSize({ messages, schema }: Prompt): number {
  return estimatePromptTokens(schema ? withSchema(messages, schema) : messages);
}

export function fitsContext(request: Prompt & ModelChoice, spare = 0): boolean {
  if (request.contextTokens === undefined) return true;
  return promptSize(request) + request.maxOutputTokens + spare <= request.contextTokens;
}

/** The largest count up to `most` that fits, or 0. Fewer passages must never make a prompt longer. */
export function mostThatFit(most: number, fits: (count: number) => boolean): number {
  if (most === 0 || fits(most)) return most;
  let [low, high] = [0, most - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
