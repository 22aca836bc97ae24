import type { RefusedAttempt } from '#engine';
import type { ChatMessage, ChatRequest, ChatResult } from './chat';
import { fitsContext } from './context-budget';
import { isCutOff, withoutReasoning } from './read-answer';

const LONGEST_REASON = 400;
/** Left free when a prompt is trimmed, so that a correction can follow it. */
export const CORRECTION_TOKENS = 160;

/** Adds to the last message, since many chat templates refuse two turns of the user in a row. */
export function withNote(messages: readonly ChatMessage[], note: string): ChatMessage[] {
  const last = messages.at(-1);
  if (last?.role !== 'user') return [...messages, { role: 'user', content: note }];
  return [...messages.slice(0, -1), { role: 'user', content: `${last.content}\n\n${note}` }];
}

/** The request that follows a refused answer. It only adds to the end, so the server's prefix cache still hits. */
export function corrected(request: ChatRequest, { result, reason }: RefusedAttempt<ChatResult>): ChatRequest {
  const form = request.schema ? 'one complete JSON object and nothing else' : 'plain text';
  if (isCutOff(result)) {
    const note = `Your last reply was too long and was cut off. Reply much more briefly, with ${form}.`;
    return { ...request, messages: withNote(request.messages, note) };
  }

  const note = `Your last reply could not be used: ${reason.slice(0, LONGEST_REASON)}. Reply again, with ${form}.`;
  const previous = withoutReasoning(result.content ?? '');
  const dialogue: ChatRequest = {
    ...request,
    messages: [...request.messages, { role: 'assistant', content: previous }, { role: 'user', content: note }],
  };
  return previous && fitsContext(dialogue) ? dialogue : { ...request, messages: withNote(request.messages, note) };
}
