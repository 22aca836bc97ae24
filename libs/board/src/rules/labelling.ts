import { z } from 'zod';
import { pinnedSettings, pinsReader, type Step, type Workflow } from '#engine';
import { modelsPinSchema, modelStep, promptsSchema } from '#llm/pure';
import { STAGE } from './events';
import { messagesOf, promptText } from './prompts';
import { type Question, questionSchema } from './question';

const SPECIALTIES =
  'cardiology, dermatology, endocrinology, gastroenterology, hematology and oncology, infectious diseases, ' +
  'nephrology and urology, neurology, obstetrics and gynecology, orthopedics and rheumatology, psychiatry, ' +
  'pulmonology, other';
/** The paper names the first eight of its thirteen. */
const SUBSPECIALTIES =
  'neuromuscular, behavioral and cognitive, movement disorders, vascular, neuroimmunology, neuro-ophthalmology, ' +
  'CSF circulation disorders, headache and dizziness, epilepsy, infectious, neuro-oncology, genetic, other';

const names = (defaults: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string().min(1)).min(2).default(defaults.split(', '));

export const labelOptionsSchema = z.strictObject({
  specialties: names(SPECIALTIES).describe('What a question may be labelled with.'),
  subspecialties: names(SUBSPECIALTIES).describe('The same, within neurology.'),
});
export type LabelOptions = z.infer<typeof labelOptionsSchema>;

export const DIMENSIONS = ['knowledgeDepth', 'conceptIntegration', 'reasoningComplexity'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

const level = z.literal([1, 2, 3]);
const levels = { knowledgeDepth: level, conceptIntegration: level, reasoningComplexity: level };
const labelsSchema = z.object({ specialty: z.string(), subspecialty: z.string(), ...levels }).partial();
/** For selecting and reporting. No agent ever sees them. */
export type Labels = z.infer<typeof labelsSchema>;

const inputSchema = z.strictObject({ question: questionSchema, task: z.enum(['specialty', 'difficulty']) });
export type LabelInput = z.infer<typeof inputSchema>;

const readPins = pinsReader(
  'board-labels',
  z.object({ settings: pinnedSettings(labelOptionsSchema), prompts: promptsSchema, models: modelsPinSchema }),
);

export interface LabelState {
  readonly question: Question;
  readonly task: LabelInput['task'];
  readonly pinned: ReturnType<typeof readPins>;
  readonly labels?: Labels;
}

type LabelEvent = { type: 'board.labels.given'; data: Labels };
export const LABELLER = 'labeller';
const REQUESTED = 'board.labels.requested';

function label(state: LabelState): Step<LabelEvent> {
  const { specialties, subspecialties } = state.pinned.settings;
  const lists = { specialties: specialties.join(', '), subspecialties: subspecialties.join(', ') };
  return modelStep<Labels, LabelEvent>({
    key: 'label',
    stage: STAGE,
    role: LABELLER,
    models: state.pinned.models,
    messages: () => messagesOf(state, [], promptText(state, `label-${state.task}`, lists)),
    schema:
      state.task === 'specialty'
        ? z.object({ specialty: z.enum(specialties) })
        : z.object({ subspecialty: z.enum(subspecialties), ...levels }),
    decide: (data) => [{ type: 'board.labels.given', data }],
  });
}

/** A model's labels for one question. Being a deliberation, each is asked for once and then stays fixed. */
export const labelWorkflow: Workflow<LabelState, LabelEvent, LabelInput> = {
  name: 'board-labels',
  version: 1,
  stages: { [STAGE]: [REQUESTED] },
  openingEvent: REQUESTED,
  inputSchema,
  eventSchemas: { 'board.labels.given': labelsSchema },
  // Its own case id, so that a question's id always finds the answer, and not the labels.
  subject: ({ question, task }) => ({ caseId: `${question.questionId}/${task}` }),
  start: (input, pinned) => ({ ...input, pinned: readPins(pinned) }),
  evolve: (state, { data }) => ({ ...state, labels: data }),
  next: (state) => (state.labels ? [] : [label(state)]),
  summarize: ({ labels, pinned }) => ({
    headline: labels?.specialty ?? labels?.subspecialty,
    panel: pinned.models.panel,
  }),
};
