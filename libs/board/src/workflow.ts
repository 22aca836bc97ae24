import type { Step, Workflow } from '#engine';
import { type BoardEvent, boardEventSchemas, QUESTION_SUBMITTED, STAGE } from './events';
import { type Question, questionSchema } from './question';
import { type BoardPins, type BoardState, evolve } from './state';
import { answerUnaided, answerWithPassages } from './steps/answer-directly';
import { classify } from './steps/classifier';
import { finalize } from './steps/final-answer';
import { interpret } from './steps/interpreter';
import { checkSufficiency, dueNotes, dueSearches, searchForQuestion } from './steps/retrieval';
import { synthesize } from './steps/synthesizer';
import { validate } from './steps/validator';

type Steps = readonly Step<BoardEvent>[];

function nextInRag(state: BoardState): Steps {
  if (state.searches.length === 0) return [searchForQuestion(state)];
  const searches = dueSearches(state);
  return searches.length > 0 ? searches : [answerWithPassages(state)];
}

function nextAmongAgents(state: BoardState): Steps {
  const { settings } = state.pinned;
  if (settings.compareWithBase && !state.impression) return [answerUnaided(state, 'board.impression.formed')];
  if (!state.classification) return [classify(state)];

  const revision = state.validations.length;
  if (state.validations.at(-1)?.valid || revision > settings.maxRevisions) return [finalize(state)];
  if (state.choices.length > revision) return [validate(state)];

  // The short path keeps the validator, whose rejection sends the question the long way.
  const short = settings.shortPath && state.classification.complexity === 'simple' && revision === 0;
  const search = state.searches.at(-1);
  if (search?.revision !== revision) return [short ? searchForQuestion(state) : interpret(state)];
  for (const due of [dueSearches, dueNotes]) {
    const steps = due(state);
    if (steps.length > 0) return steps;
  }
  return [settings.sufficiencyCheck && !short && !search.assessment ? checkSufficiency(state) : synthesize(state)];
}

function next(state: BoardState): Steps {
  const { mode } = state.pinned.settings;
  if (state.final) return [];
  if (mode === 'agents') return nextAmongAgents(state);
  if (state.choices.length > 0) return [finalize(state)];
  return mode === 'rag' ? nextInRag(state) : [answerUnaided(state, 'board.option.chosen')];
}

export const boardWorkflow: Workflow<BoardState, BoardEvent, Question> = {
  name: 'board',
  version: 1,
  stages: { [STAGE]: [QUESTION_SUBMITTED] },
  openingEvent: QUESTION_SUBMITTED,
  inputSchema: questionSchema,
  eventSchemas: boardEventSchemas,
  subject: ({ questionId }) => ({ caseId: questionId }),
  start: (question, pinned) => ({ question, pinned: pinned as BoardPins, searches: [], choices: [], validations: [] }),
  evolve,
  next,
  summarize: ({ final, validations, pinned }) => ({
    headline: final?.answer,
    dissent: validations.some(({ valid }) => !valid),
    rounds: final?.revisions,
    panel: pinned.models.panel,
  }),
};
