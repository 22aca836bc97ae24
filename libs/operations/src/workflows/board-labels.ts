import { type LabelInput, type LabelOptions, labelOptionsSchema, type LabelState, labelWorkflow } from '#board';
import { printable } from '#engine';
import { pinBoardModels, pinBoardPrompts } from '../board/pins';
import type { WorkflowRegistration } from './registration';

export const registration: WorkflowRegistration<LabelState, LabelOptions, LabelInput> = {
  versions: [labelWorkflow],
  optionsSchema: labelOptionsSchema,
  listed: false,

  pin: async (settings, platform): Promise<LabelState['pinned']> => ({
    settings,
    prompts: pinBoardPrompts((name) => /^(label-|system$|missing-image$)/.test(name)),
    models: pinBoardModels(platform, ['labeller']),
  }),

  result: ({ state, usage }) => ({
    questionId: state.question.questionId,
    labels: state.labels,
    tokens: { prompt: usage.prompt, completion: usage.completion },
  }),

  report({ state, status }) {
    const labels = Object.entries(state.labels ?? { status }).map(([name, value]) => `  ${name}: ${value}`);
    const heading = `Question ${state.question.questionId}, model-labelled by ${state.pinned.models.panel}`;
    return printable([heading, ...labels].join('\n'));
  },
};
