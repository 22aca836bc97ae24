import { z } from 'zod';
import { clinicalCaseSchema } from '#ehr/pure';
import type { Workflow } from '#engine';
import { eventSchemas, STAGE, type BaselineEvent } from './events';
import { scalesSchema } from './hourly';
import { learn } from './mdteamgpt';
import { summarise } from './networks';
import { TITLES } from './options';
import { readPins } from './pins';
import type { Entry } from './requests';
import { panelOf } from './result';
import { CONCLUSION, dueSteps, type Script } from './script';
import { answerTo, evolve, type BaselineState } from './state';
import { briefText, cueText, outcomeText } from './wording';
import { baselineWorkflow } from './workflow';

export const TRAINING = 'baseline-training';

/** EMERGE's summary is written without the outcome. A store's entry needs it. */
const inputSchema = z.union([
  z.strictObject({ stay: clinicalCaseSchema, scales: scalesSchema }),
  z.strictObject({ stay: clinicalCaseSchema, died: z.boolean() }),
]);
export type TrainingInput = z.infer<typeof inputSchema>;

export interface TrainingState extends BaselineState {
  readonly input: TrainingInput;
}

export type Lesson = Entry | { readonly summary: string };

export const lessonOf = (state: TrainingState): Lesson | undefined => answerTo(state, CONCLUSION);

function* script(state: TrainingState): Script<Lesson> {
  const { input, pinned } = state;
  if ('scales' in input) return yield* summarise(state, input.scales);
  if (pinned.settings.approach === 'mdteamgpt') return yield* learn(state, input.died);
  return { store: 'examples', cue: cueText(state), text: `${briefText(state)}\nOutcome: ${outcomeText(input.died)}` };
}

/**
 * What a baseline takes from one training stay. It is filed under that patient, so holds and erasures reach it, and
 * training that was interrupted pays for no call twice.
 */
export const trainingWorkflow: Workflow<TrainingState, BaselineEvent, TrainingInput> = {
  name: TRAINING,
  version: 1,
  stages: { [STAGE]: [] },
  openingEvent: 'baseline.training.requested',
  inputSchema,
  eventSchemas,
  subject: ({ stay }) => baselineWorkflow.subject(stay),
  start: (input, pinned) => ({ input, case: input.stay, pinned: readPins(pinned), turns: [] }),
  evolve,
  next: (state) => dueSteps(state, script(state)),
  summarize: ({ pinned }) => ({ panel: panelOf(pinned), headline: TITLES[pinned.settings.approach] }),
};
