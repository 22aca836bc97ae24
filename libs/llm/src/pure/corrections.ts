import type { RefusedAttempt } from '#engine';
import { schemaInstruction } from './answer-schema';
import type { ChatRequest, ChatResult, StructuredRequest } from './chat';
import { fitsContext } from './context-budget';
import { withNote } from './messages';
import { isCutOff, withoutReasoning } from './read-answer';

const LONGEST_REASON = 400;
/** Left free when a prompt is trimmed, so that a correction can follow it. */
export const CORRECTION_TOKENS = 160;

/** The request that follows a refused answer. It only adds to the end, so the server's prefix cache still hits. */
export function corrected(request: StructuredRequest, { result, reason }: RefusedAttempt<ChatResult>): ChatRequest {
  if (isCutOff(result)) {
    const note =
      'Your last reply was too long and was cut off. Reply much more briefly, with one complete JSON object and nothing else.';
    return { ...request, messages: withNote(request.messages, note) };
  }

  // A server may accept a schema and ignore it, and the model has then never seen it.
  const demand = schemaInstruction(request.schema);
  const note = `Your last reply could not be used: ${reason.slice(0, LONGEST_REASON)}. ${demand}`;
  const previous = withoutReasoning(result.content ?? '');
  const dialogue: ChatRequest = {
    ...request,
    messages: [...request.messages, { role: 'assistant', content: previous }, { role: 'user', content: note }],
  };
  const shorter = [note, `Your last reply could not be used. ${demand}`].map((text) => ({
    ...request,
    messages: withNote(request.messages, text),
  }));
  return [...(previous ? [dialogue] : []), ...shorter].find((candidate) => fitsContext(candidate)) ?? request;
}
