import { UsageError } from '#engine';
import type { ModelsPin, RoleOverrides, Roles } from '#llm/pure';
import { readPrompts } from '../package-files';
import type { Platform } from '../platform';
import { pinModels } from '../resources/llm';

export function pinBoardModels(platform: Platform, roles: Roles, overrides?: RoleOverrides): ModelsPin {
  const models = pinModels(platform, roles, overrides);
  if (!models)
    throw new UsageError('Board questions need a language model. Set CONSILIUM_LLM_URL and CONSILIUM_LLM_MODEL.');
  return models;
}

/** Only the prompts in use are pinned, so that editing an agent's does not have every question labelled again. */
export function pinBoardPrompts(isUsed: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(Object.entries(readPrompts('board')).filter(([name]) => isUsed(name)));
}
