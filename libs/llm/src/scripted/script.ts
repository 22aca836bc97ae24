import { digestOf, isRecord, parseJson, seededRandom } from '#engine';
import { inWritingOrder, SCHEMA_INSTRUCTION } from '../pure/answer-schema';
import type { ChatMessage, JsonSchema } from '../pure/chat';
import { validAnswer } from './valid-answer';

const CHARACTERS_PER_TOKEN = 4;

export interface ScriptedCall {
  readonly model: string;
  readonly messages: readonly ChatMessage[];
  /** The contents of all the messages. */
  readonly text: string;
  readonly schema?: JsonSchema;
  /** Equal for calls with the same model and messages. */
  readonly digest: string;
  /** An answer that the schema accepts, the same for the same digest. Empty without a schema. */
  readonly valid: Readonly<Record<string, unknown>>;
}

/** An object is sent as JSON, and a string as it is. Undefined stands for `call.valid`. */
export type ScriptedAnswer = object | string | undefined;

function schemaInPrompt(text: string): unknown {
  const [, rest] = text.split(SCHEMA_INSTRUCTION);
  return rest && parseJson(rest.split('\n', 1).join(''));
}

export function scriptedCall(model: string, messages: readonly ChatMessage[], sentSchema: unknown): ScriptedCall {
  const text = messages.map(({ content }) => content).join('\n\n');
  const digest = digestOf({ model, messages });
  const schema = inWritingOrder(sentSchema ?? schemaInPrompt(text));
  if (!isRecord(schema)) return { model, messages, text, digest, valid: {} };
  const valid = validAnswer(schema, seededRandom(digest));
  return { model, messages, text, digest, schema, valid: isRecord(valid) ? valid : {} };
}

export function replyTo(
  call: ScriptedCall,
  answer: ScriptedAnswer,
): { content: string; prompt: number; completion: number } {
  const reply = answer ?? (call.schema ? call.valid : `Scripted reply ${call.digest.slice(0, 6)}.`);
  const content = typeof reply === 'string' ? reply : JSON.stringify(reply);
  const tokensOf = (text: string): number => Math.ceil(text.length / CHARACTERS_PER_TOKEN);
  return { content, prompt: tokensOf(call.text), completion: tokensOf(content) };
}
