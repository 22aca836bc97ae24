import { clinicalCaseSchema, type ClinicalCase } from '#ehr/pure';
import { withoutUndefined, type Workflow } from '#engine';
import { CASE_SUBMITTED, eventSchemas, type MortalityEvent } from './events';
import { next } from './next';
import { readPins } from './pins';
import { summarize } from './result';
import { presenceOf } from './served';
import { evolve, start, type MortalityState } from './state';
import type { Version } from './version';

/** D2MDT (arXiv 2606.03543): experts, routing to departments, consultation, residual rounds, and fusion. */
export const mortalityRules = (version: Version): Workflow<MortalityState, MortalityEvent, ClinicalCase> => ({
  name: 'mortality',
  version,
  stages: {
    evidence: [CASE_SUBMITTED],
    routing: ['evidence.built'],
    consultation: ['department.assigned', 'residual.computed'],
    consensus: ['opinion.produced'],
    fusion: ['report.finalized'],
  },
  openingEvent: CASE_SUBMITTED,
  inputSchema: clinicalCaseSchema,
  eventSchemas,
  subject: ({ caseId, patientId, encounterId }) => withoutUndefined({ caseId, patientId, encounterId }),
  start: (stay, pinned) => start(version, stay, readPins(pinned)),
  evolve,
  next,
  summarize,
  presence: presenceOf,
});
