import { LABELLER, rolesOf, type BoardOptions, type BoardPins, type LabelOptions, type LabelState } from '#board';
import { UsageError } from '#engine';
import type { ModelsPin, RoleOverrides, Roles } from '#llm/pure';
import { readPrompts } from '../package-files';
import type { Platform } from '../platform';
import { pinCorpus } from '../resources/knowledge';
import { pinModels } from '../resources/llm';

function pinBoardModels(platform: Platform, roles: Roles, overrides?: RoleOverrides): ModelsPin {
  const models = pinModels(platform, roles, overrides);
  if (!models)
    throw new UsageError('Board questions need a language model. Set CONSILIUM_LLM_URL and CONSILIUM_LLM_MODEL.');
  return models;
}

/** Only the prompts in use are pinned, so that editing an agent's does not have every question labelled again. */
function pinBoardPrompts(isUsed: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(Object.entries(readPrompts('board')).filter(([name]) => isUsed(name)));
}

export async function pinBoard(settings: BoardOptions, platform: Platform): Promise<BoardPins> {
  const { temperature, topP, validatorModel } = settings;
  const roles = Object.fromEntries(rolesOf(settings).map((role) => [role, { temperature, topP }]));
  const models = pinBoardModels(platform, roles, { validator: { model: validatorModel } });
  const prompts = pinBoardPrompts((name) => !name.startsWith('label-'));
  if (settings.mode === 'base') return { settings, prompts, models };
  return { settings, prompts, models, corpus: await pinCorpus(platform, settings.corpora) };
}

export function pinLabels(settings: LabelOptions, platform: Platform): LabelState['pinned'] {
  const prompts = pinBoardPrompts((name) => /^(label-|system$|missing-image$)/.test(name));
  return { settings, prompts, models: pinBoardModels(platform, [LABELLER]) };
}
