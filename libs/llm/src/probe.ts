import { z } from 'zod';
import { messageOf, NO_USAGE, printable } from '#engine';
import { ModelError } from './failures';
import type { ModelPort } from './model-port';
import { answerSchemaOf } from './pure/answer-schema';
import { CHAT, type ChatRequest, type ChatResult, type ModelChoice } from './pure/chat';
import { isCutOff, readAnswer } from './pure/read-answer';

const MOST_MODELS_SHOWN = 10;
const QUESTION = 'Which organ pumps blood? Reply with a JSON object whose field "organ" is "heart", "liver" or "lung".';
const answerSchema = z.object({ organ: z.enum(['heart', 'liver', 'lung']) });

export interface ProbeResult {
  readonly ok: boolean;
  readonly detail: string;
  readonly fix?: string;
}

function remarks(result: ChatResult): string[] {
  const thinks = result.reasoning ?? result.usage.reasoning ?? result.content?.includes('</think>');
  return [
    `structured output by ${result.outputMode}`,
    result.usageMissing
      ? 'it reports no usage, so tokens cannot be counted'
      : `${result.usage.prompt} + ${result.usage.completion} tokens`,
    ...(thinks ? ['it thinks before it answers, which counts against llm.maxOutputTokens'] : []),
    ...(result.omitted ? [`it refuses ${result.omitted.join(' and ')}`] : []),
  ];
}

async function describeFailure(error: unknown, port: ModelPort, provider: string): Promise<ProbeResult> {
  if (!(error instanceof ModelError)) return { ok: false, detail: messageOf(error) };
  const served = error.kind === 'unknown_model' ? await port.listModels(provider) : [];
  const names = served.slice(0, MOST_MODELS_SHOWN).map(({ id }) => printable(String(id)));
  const fix = error.fix.replace(/, then run .*/, '.');
  return { ok: false, detail: error.problem, fix: names.length > 0 ? `${fix} It serves: ${names.join(', ')}.` : fix };
}

/** Makes one real structured call, which holds nothing of any patient. */
export async function probe(port: ModelPort, choice: ModelChoice, role: string): Promise<ProbeResult> {
  const request: ChatRequest = {
    kind: CHAT,
    ...choice,
    role,
    messages: [{ role: 'user', content: QUESTION }],
    schema: answerSchemaOf(answerSchema),
  };
  let result: ChatResult;
  try {
    result = await port.perform(request, {
      deliberationId: 'check',
      workflow: 'check',
      stage: 'check',
      openedAt: Date.now(),
      usage: NO_USAGE,
      signal: new AbortController().signal,
    });
  } catch (error) {
    return describeFailure(error, port, choice.provider);
  }

  const reading = readAnswer(result, answerSchema);
  if ('rejected' in reading) {
    const fix = isCutOff(result)
      ? 'Raise llm.maxOutputTokens, or turn thinking off through llm.extra.'
      : 'Use a server that enforces JSON Schema, or set llm.structuredOutput to json_object.';
    return { ok: false, detail: `It answered, but ${reading.rejected}`, fix };
  }
  return { ok: true, detail: [`answered in ${result.latencyMs} ms`, ...remarks(result)].join('; ') };
}
