import { z } from 'zod';
import type { Step } from '#engine';
import { modelStep } from '#llm/pure';
import { type BoardEvent, STAGE } from '../events';
import { evidenceOf } from '../evidence';
import { messagesFor, prompt } from '../prompts';
import type { BoardState } from '../state';
import { optionLabel, prose } from './fields';
import { finalAnswer } from './final-answer';

/** Agent 5: confirms the choice, or sends the question back to the interpreter. */
export function validate(state: BoardState): Step<BoardEvent> {
  const evidence = evidenceOf(state);
  const revision = state.validations.length;
  const { answer, reasoning, quotations } = state.choices[revision]!;
  const unverified = quotations.filter(({ verified }) => !verified).length;
  return modelStep({
    key: `validate/${revision}`,
    stage: STAGE,
    role: 'validator',
    round: revision,
    models: state.pinned.models,
    passages: evidence.length,
    messages: (kept) =>
      messagesFor(
        state,
        evidence.slice(0, kept),
        !state.pinned.settings.blindValidator && prompt(state, 'reasoning-to-validate', { reasoning }),
        unverified > 0 && prompt(state, 'unverified', { count: unverified }),
        prompt(state, 'validate', { answer }),
      ),
    schema: z.object({
      assessment: prose(state),
      valid: z.boolean(),
      feedback: prose(state),
      finalAnswer: optionLabel(state),
    }),
    decide({ assessment, feedback, ...verdict }): BoardEvent[] {
      // A validator that names another option has not confirmed this one, whatever else it says.
      const valid = verdict.valid && verdict.finalAnswer === answer;
      return [{ type: 'board.choice.validated', data: { valid, assessment, feedback, answer: verdict.finalAnswer } }];
    },
    fallback: ({ kind }) => (kind === 'rejected' ? [finalAnswer(state)] : undefined),
  });
}
