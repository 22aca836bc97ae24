import type { ClinicalCase } from '#ehr/pure';
import type { BaselineEvent, Turn } from './events';
import type { BaselinePins } from './pins';

export interface BaselineState {
  readonly case: ClinicalCase;
  readonly pinned: BaselinePins;
  /** In the order in which they were recorded. */
  readonly turns: readonly Turn[];
}

export function evolve<State extends BaselineState>(state: State, { data }: BaselineEvent): State {
  return { ...state, turns: [...state.turns, data] };
}

export function answerTo<Answer>({ turns }: BaselineState, key: string): Answer | undefined {
  return turns.find((turn) => turn.key === key)?.answer as Answer | undefined;
}
