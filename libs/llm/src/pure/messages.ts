import { schemaInstruction } from './answer-schema';
import type { ChatMessage, JsonSchema } from './chat';

/** Adds to the last message, since many chat templates refuse two turns of the user in a row. */
export function withNote(messages: readonly ChatMessage[], note: string): ChatMessage[] {
  const last = messages.at(-1);
  if (last?.role !== 'user') return [...messages, { role: 'user', content: note }];
  return [...messages.slice(0, -1), { role: 'user', content: `${last.content}\n\n${note}` }];
}

/** Shows the model its schema, unless the messages already do. */
export function withSchema(messages: readonly ChatMessage[], schema: JsonSchema): readonly ChatMessage[] {
  const instruction = schemaInstruction(schema);
  return messages.at(-1)?.content.endsWith(instruction) ? messages : withNote(messages, instruction);
}
