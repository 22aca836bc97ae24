import { clinicalCaseSchema, type ClinicalCase } from '#ehr/pure';
import { withoutUndefined, type Workflow } from '#engine';
import { eventSchemas, STAGE, type BaselineEvent } from './events';
import { mdagents } from './mdagents';
import { mdteamgpt } from './mdteamgpt';
import { emerge, pai } from './networks';
import { readPins } from './pins';
import { summarize } from './result';
import { dueSteps } from './script';
import { evolve, type BaselineState } from './state';

export const BASELINE = 'baseline';

const SCRIPTS = { pai, emerge, mdagents, mdteamgpt };

/** The methods that D2MDT is compared with and that are no setting of its own workflow. */
export const baselineWorkflow: Workflow<BaselineState, BaselineEvent, ClinicalCase> = {
  name: BASELINE,
  version: 1,
  stages: { [STAGE]: [] },
  openingEvent: 'baseline.requested',
  inputSchema: clinicalCaseSchema,
  eventSchemas,
  subject: ({ caseId, patientId, encounterId }) => withoutUndefined({ caseId, patientId, encounterId }),
  start: (stay, pinned) => ({ case: stay, pinned: readPins(pinned), turns: [] }),
  evolve,
  next: (state) => dueSteps(state, SCRIPTS[state.pinned.settings.approach](state)),
  summarize,
};
