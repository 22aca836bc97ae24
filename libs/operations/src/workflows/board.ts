import {
  type BoardOptions,
  boardOptionsSchema,
  type BoardPins,
  type BoardState,
  boardWorkflow,
  gatheredPassages,
  PAPER_KNOWLEDGE,
  PAPER_OPTIONS,
  type Question,
  rolesOf,
} from '#board';
import { pinBoardModels, pinBoardPrompts } from '../board/pins';
import { pinCorpus } from '../resources/knowledge';
import { boardReport } from './board-report';
import type { WorkflowRegistration } from './registration';

export const registration: WorkflowRegistration<BoardState, BoardOptions, Question> = {
  versions: [boardWorkflow],
  optionsSchema: boardOptionsSchema,
  presets: { paper: { ...PAPER_OPTIONS, $settings: { knowledge: PAPER_KNOWLEDGE } } },

  async pin(settings, platform): Promise<BoardPins> {
    const { temperature, topP, validatorModel } = settings;
    const roles = Object.fromEntries(rolesOf(settings).map((role) => [role, { temperature, topP }]));
    const models = pinBoardModels(platform, roles, { validator: { model: validatorModel } });
    const prompts = pinBoardPrompts((name) => !name.startsWith('label-'));
    if (settings.mode === 'base') return { settings, prompts, models };
    return { settings, prompts, models, corpus: await pinCorpus(platform, settings.corpora) };
  },

  async readMessage(body) {
    const { questionsInMessage } = await import('../board/read-questions.js');
    return questionsInMessage(body);
  },

  result({ state, usage }) {
    const { question, pinned, classification, choices, final } = state;
    const choice = choices.at(-1);
    const shown = gatheredPassages(state).filter(({ id }) => choice?.passageIds.includes(id));
    return {
      questionId: question.questionId,
      mode: pinned.settings.mode,
      model: pinned.models.panel,
      missingImage: question.missingImage,
      warnings: [],
      ...(final && {
        ...final,
        answerText: question.options.find(({ label }) => label === final.answer)?.text,
        classification: classification?.complexity,
        passages: shown.map(({ id, title, source }) => ({ id, title, source })),
        quotations: choice?.quotations,
      }),
      tokens: { prompt: usage.prompt, completion: usage.completion },
      calls: usage.calls,
    };
  },

  report: boardReport,
};
