import { withoutUndefined, type Workflow } from '#engine';
import { eventSchemas, OUTCOME, outcomeInputSchema, type OutcomeEvent, type OutcomeInput } from './events';
import { start, withdrawalOf, withReport, type OutcomeState } from './state';

export const caseAlias = (caseId: string): string => `outcome:${caseId}`;

export const wordFor = (died: boolean | undefined): string =>
  died === undefined ? 'withdrawn' : died ? 'died' : 'survived';

/** All that was said of how one case ended. It has no step, and no other workflow reads it. */
export const outcomeWorkflow: Workflow<OutcomeState, OutcomeEvent, OutcomeInput> = {
  name: OUTCOME,
  version: 1,
  stages: {},
  openingEvent: 'outcome.opened',
  inputSchema: outcomeInputSchema,
  eventSchemas,
  externalEvents: Object.keys(eventSchemas),
  subject: ({ caseId, first: { patientId } }) => withoutUndefined({ caseId, patientId }),
  start,
  evolve: (state, { data }) => withReport(state, data),
  next: () => [],
  summarize: ({ outcome }) => ({ headline: wordFor(outcome?.died) }),
  presence(state) {
    const fields = state.outcome ?? withdrawalOf(state);
    return { aliases: [caseAlias(state.caseId)], card: fields && { fields } };
  },
};
