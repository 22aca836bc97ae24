import { z } from 'zod';
import type { Step } from '#engine';
import { modelStep } from '#llm/pure';
import { type BoardEvent, STAGE } from '../events';
import { messagesFor, prompt } from '../prompts';
import type { BoardState } from '../state';
import { prose } from './fields';

/** Agent 1: plain recall, or reasoning over several concepts? */
export function classify(state: BoardState): Step<BoardEvent> {
  return modelStep({
    key: 'classify',
    stage: STAGE,
    role: 'classifier',
    models: state.pinned.models,
    messages: () => messagesFor(state, [], prompt(state, 'classify')),
    schema: z.object({ reasoning: prose(state), classification: z.enum(['complex', 'simple']) }),
    decide: ({ reasoning, classification }): BoardEvent[] => [
      { type: 'board.question.classified', data: { complexity: classification, reasoning } },
    ],
  });
}
