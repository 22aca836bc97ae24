import { chartOf, isVerbalUntestable, profileText, recordText } from '#mortality/rules';
import { promptText, type Estimate } from './script';
import type { BaselineState } from './state';

/** As in `zero-shot` and `few-shot`. */
const RECORD_VALUES = 48;
const EXAMPLE_VALUES = 6;

export const lines = (items: readonly string[]): string => items.join('\n') || 'none';

/** Another's words, on one line and in quotes, so that they cannot pass for a part of the prompt. */
export const quoted = (text: string): string => JSON.stringify(text);

export function estimateText(who: string, { probability, reason }: Estimate): string {
  return `${who} gives ${probability}: ${quoted(reason)}`;
}

export const outcomeText = (died: boolean): string => (died ? 'died in hospital' : 'survived');

function valuesText({ case: stay, pinned }: BaselineState, count: number): string {
  return recordText(stay.observations, pinned.settings.variables, count, pinned.catalogue);
}

/** The record that agents judge. */
export function caseText(state: BaselineState): string {
  const { profile, observations } = state.case;
  const intubated = isVerbalUntestable(chartOf(observations, state.pinned.settings.variables));
  const hour = Math.round(observations.at(-1)?.hour ?? 0);
  return promptText(state, 'case', {
    patient: `${profileText(profile)}, hour ${hour}${intubated ? '; intubated, so the GCS verbal response is untestable' : ''}`,
    record: valuesText(state, RECORD_VALUES),
  });
}

/** A training stay as others are shown it, without its ids. */
export function briefText(state: BaselineState): string {
  return `Patient: ${profileText(state.case.profile)}\n${valuesText(state, EXAMPLE_VALUES)}`;
}

/** Age, sex and last values. */
export function cueText(state: BaselineState): string {
  const { age, sex } = state.case.profile;
  return `${profileText({ age, sex })}\n${valuesText(state, 1)}`;
}
