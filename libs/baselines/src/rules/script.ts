import { z, type ZodType } from 'zod';
import type { EffectRequest } from '#engine';
import { modelStep, pinnedPrompt, renderTemplate, type TemplateValues } from '#llm/pure';
import { STAGE, type BaselineEvent, type BaselineStep } from './events';
import type { Role } from './pins';
import { answerTo, type BaselineState } from './state';

/**
 * A method, written from top to bottom as its paper tells it. It is run from the start against the recorded answers,
 * and never past its first `yield`, which gives the steps that have none yet.
 */
export type Script<Value> = Generator<BaselineStep[], Value, never>;

/** A step whose event carries an `Answer`. */
export type Task<Answer> = BaselineStep & { readonly answerType?: Answer };

/** The key of the last step, whose answer is what the script returned. */
export const CONCLUSION = 'conclusion';

const taken = (key: string, by: string, answer: object): BaselineEvent[] => [
  { type: 'baseline.step.taken', data: { key, by, answer: { ...answer } } },
];

export function dueSteps(state: BaselineState, script: Script<object>): BaselineStep[] {
  if (answerTo(state, CONCLUSION)) return [];
  const { done, value } = script.next();
  return done ? [{ key: CONCLUSION, stage: STAGE, decide: () => taken(CONCLUSION, 'Conclusion', value) }] : value;
}

/** The answers to tasks that may run side by side, in the order of the tasks. */
export function* all<Answer>(state: BaselineState, tasks: readonly Task<Answer>[]): Script<Answer[]> {
  const due = tasks.filter(({ key }) => !answerTo(state, key));
  if (due.length > 0) yield due;
  return tasks.map(({ key }) => answerTo<Answer>(state, key)!);
}

export function* one<Answer>(state: BaselineState, task: Task<Answer>): Script<Answer> {
  return (yield* all(state, [task]))[0]!;
}

/** A request to a port. */
export function effect<Result extends object>(key: string, by: string, request: EffectRequest): Task<Result> {
  return { key, stage: STAGE, request, decide: (result: unknown) => taken(key, by, result as Result) };
}

export function promptText({ pinned }: BaselineState, name: string, values: TemplateValues = {}): string {
  return renderTemplate(pinnedPrompt(pinned.prompts, name), values);
}

interface Question<Answer> {
  readonly key: string;
  readonly by: string;
  readonly role: Role;
  readonly round?: number;
  readonly prompt: string;
  /** Called only when the prompt is needed. */
  readonly values: () => TemplateValues;
  readonly schema: ZodType<Answer>;
}

export function question<Answer extends object>(state: BaselineState, asked: Question<Answer>): Task<Answer> {
  const { by, prompt, values, ...step } = asked;
  return modelStep({
    ...step,
    stage: STAGE,
    models: state.pinned.models!,
    messages: () => [
      { role: 'system', content: promptText(state, 'system') },
      { role: 'user', content: promptText(state, prompt, values()) },
    ],
    decide: (answer) => taken(step.key, by, answer),
  });
}

export function ask<Answer extends object>(state: BaselineState, asked: Question<Answer>): Script<Answer> {
  return one(state, question(state, asked));
}

export const prose = z.string().min(1);

export const estimateSchema = z.object({ reason: prose, probability: z.number().min(0).max(1) });
export type Estimate = z.infer<typeof estimateSchema>;

export const foreseesDeath = ({ probability }: Estimate): boolean => probability >= 0.5;

/** What a baseline returns. */
export interface Conclusion extends Estimate {
  readonly rounds: number;
  /** The roles that were recruited. */
  readonly departments: readonly string[];
}
