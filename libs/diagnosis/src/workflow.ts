import type { Workflow } from '#engine';
import { diagnosisCaseSchema, type DiagnosisCase } from './case';
import { CASE_OPENED, eventSchemas, REOPENED, type DiagnosisEvent } from './events';
import { currentPredictions, opinionsOf, wasConsulted } from './history';
import { next } from './next';
import { informativeRounds, panelOf } from './result';
import { evolve, type DiagnosisState, type Setup } from './state';
import { STAGE } from './steps/agent-step';

export const diagnosisWorkflow: Workflow<DiagnosisState, DiagnosisEvent, DiagnosisCase> = {
  name: 'diagnosis',
  version: 1,
  stages: { [STAGE]: [CASE_OPENED] },
  openingEvent: CASE_OPENED,
  inputSchema: diagnosisCaseSchema,
  eventSchemas,
  externalEvents: [REOPENED],

  subject: ({ caseId }) => ({ caseId }),
  start: (input, pinned) => ({
    case: input,
    setup: pinned as unknown as Setup,
    turns: [],
    judgements: [],
    reopenings: 0,
  }),
  evolve,
  next,
  summarize(state) {
    const [leader] = currentPredictions(state);
    const consultation = state.turns.findLast(wasConsulted);
    return {
      ...(leader && { headline: leader.disease }),
      ...(consultation && { departments: opinionsOf(consultation).map(({ member }) => member) }),
      rounds: informativeRounds(state),
      panel: panelOf(state.setup),
    };
  },
};
