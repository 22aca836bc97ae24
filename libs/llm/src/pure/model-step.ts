import type { ZodType } from 'zod';
import { UsageError, withLazy, type EffectStep, type NewEvent, type Rejection, type StepContext } from '#engine';
import { answerSchemaOf } from './answer-schema';
import {
  CHAT,
  type ChatMessage,
  type ChatRequest,
  type ChatResult,
  type ModelsPin,
  type StructuredRequest,
} from './chat';
import { fitsContext, mostThatFit } from './context-budget';
import { corrected, CORRECTION_TOKENS } from './corrections';
import { readAnswer } from './read-answer';

type ModelStep<Event extends NewEvent = NewEvent> = EffectStep<Event, ChatRequest, ChatResult>;

interface AnswerContext extends StepContext {
  /** The call that gave the answer, with its own usage. */
  readonly result: ChatResult;
  /** How many passages the model was shown. */
  readonly passagesKept: number;
}

interface ModelStepOptions<Answer, Event extends NewEvent> {
  readonly key: string;
  readonly stage: string;
  /** One of the pinned roles. It labels metrics, so it must come from a small fixed set. */
  readonly role: string;
  readonly round?: number;
  readonly models: ModelsPin;
  /** Shared text first, so that prefix caches hit. A function is called only when the prompt is needed. */
  readonly messages: readonly ChatMessage[] | ((passagesKept: number) => readonly ChatMessage[]);
  /** How many passages there are, best first. The last are dropped until the prompt fits the context. */
  readonly passages?: number;
  /** An object, whose fields the model writes in the order of their declaration. */
  readonly schema: ZodType<Answer> | ((passagesKept: number) => ZodType<Answer>);
  readonly unstructured?: boolean;
  /** A rejection's reason is shown to the model when it is asked again. */
  decide(answer: Answer, context: AnswerContext): readonly Event[] | Rejection;
  readonly fallback?: ModelStep<Event>['fallback'];
}

/** Asks a model for a JSON object, and asks again, with the reason, while the answer cannot be used. */
export function modelStep<Answer, Event extends NewEvent>(options: ModelStepOptions<Answer, Event>): ModelStep<Event> {
  const { key, stage, role, round, models, messages, passages = 0, schema, unstructured, fallback } = options;
  const schemaFor = (kept: number): ZodType<Answer> => (typeof schema === 'function' ? schema(kept) : schema);

  const requestWith = (kept: number): StructuredRequest => {
    const choice = models.roles[role];
    if (!choice) throw new UsageError(`No model is pinned for the role "${role}".`);
    return {
      kind: CHAT,
      ...choice,
      role,
      ...(round !== undefined && { round }),
      ...(passages > 0 && { passagesKept: kept }),
      messages: typeof messages === 'function' ? messages(kept) : messages,
      schema: answerSchemaOf(schemaFor(kept)),
      ...(unstructured && { unstructured }),
    };
  };

  let fitting: number | undefined;
  const passagesThatFit = (): number => {
    if (models.roles[role]?.contextTokens === undefined) return passages;
    return (fitting ??= mostThatFit(passages, (kept) => fitsContext(requestWith(kept), CORRECTION_TOKENS)));
  };

  const step: Omit<ModelStep<Event>, 'request'> = {
    key,
    stage,
    kind: CHAT,
    maxAttempts: models.maxAttempts,
    ...(fallback && { fallback }),
    decide(result, context) {
      const passagesKept = result.passagesKept ?? passagesThatFit();
      const reading = readAnswer(result, schemaFor(passagesKept));
      return 'rejected' in reading ? reading : options.decide(reading.answer, { ...context, result, passagesKept });
    },
    amend(previous) {
      const kept = previous.result.passagesKept ?? passagesThatFit();
      // The server's context is smaller than we were told, and the model did nothing wrong.
      if (previous.result.promptTruncated) return requestWith(Math.floor(kept / 3));
      return corrected(requestWith(kept), previous);
    },
  };
  return withLazy(step, 'request', () => requestWith(passagesThatFit()));
}
