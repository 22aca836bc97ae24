import { z } from 'zod';
import type { WorkflowRegistration } from '#platform';
import { outcomeWorkflow, type OutcomeInput, type OutcomeState } from '../rules';
import { outcomeReport, resultOf } from './report';

export const OUTCOMES_TOPIC = 'outcomes';

export const registration: WorkflowRegistration<OutcomeState, object, OutcomeInput> = {
  versions: [outcomeWorkflow],
  optionsSchema: z.strictObject({}),
  topics: [
    { name: OUTCOMES_TOPIC, accept: async (...message) => (await import('./record.js')).acceptOutcomes(...message) },
  ],
  listed: false,
  annotates: true,
  pin: (settings) => Promise.resolve({ settings }),
  // A label file's id may be an encounter's, and an erasure finds an outcome that names nobody by that.
  patient: ({ caseId, names }) => (names.patientId === undefined ? { ...names, encounterId: caseId } : names),
  metrics: async ({ registry }, host) => new (await import('./metrics.js')).OutcomeMetrics(registry, host).count,
  result: ({ state }) => resultOf(state),
  report: outcomeReport,
};
