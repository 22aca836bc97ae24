import { messageOf, UsageError } from '#engine';
import { readPrompts, readPromptsIn } from '#platform';

/** The prompts in a user's folder. A misnamed one would never be read, and the backtest would show no change. */
export function readChangedPrompts(folder: string): Record<string, string> {
  let prompts: Record<string, string>;
  try {
    prompts = readPromptsIn(folder);
  } catch (error) {
    throw new UsageError(`Cannot read the prompts in ${folder}: ${messageOf(error)}`);
  }
  const [names, known] = [Object.keys(prompts), Object.keys(readPrompts('mortality'))];
  const unknown = names.find((name) => !known.includes(name));
  if (names.length > 0 && unknown === undefined) return prompts;
  const fault = unknown === undefined ? 'no prompt' : `'${unknown}', which is no prompt's name`;
  throw new UsageError(`${folder} holds ${fault}. Known: ${known.join(', ')}.`);
}
