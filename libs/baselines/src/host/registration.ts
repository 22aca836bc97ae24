import { z } from 'zod';
import type { ClinicalCase } from '#ehr/pure';
import { registration as mortality } from '#mortality/host/registration';
import { KNOWLEDGE_PORT, LANGUAGE_MODEL_PORT, type PortDeclaration, type WorkflowRegistration } from '#platform';
import {
  baselineWorkflow,
  lessonOf,
  optionsSchema,
  PRESETS,
  resultOf,
  ROLES,
  trainingWorkflow,
  type BaselineOptions,
  type BaselineState,
  type TrainingInput,
  type TrainingState,
} from '../rules';
import { baselineReport, trainingReport } from './report';

const BASELINES_PORT: PortDeclaration = {
  name: 'baselines',
  kinds: ['baseline'],
  // A recall is not, since an erasure changes the store.
  repeatable: ['baseline.network', 'baseline.diseases'],
  load: () => import('./port.js'),
};

const ports = [BASELINES_PORT, KNOWLEDGE_PORT, LANGUAGE_MODEL_PORT];

export const registration: WorkflowRegistration<BaselineState, BaselineOptions, ClinicalCase> = {
  versions: [baselineWorkflow],
  optionsSchema,
  presets: PRESETS,
  // A baseline is for comparison, and must not be taken for a patient's result.
  listed: false,
  roles: [...new Set(Object.values(ROLES).flatMap(Object.keys))],
  ports,
  forks: {
    pinsBySetting: {
      llm: ['models'],
      bundle: ['fitted', 'weights'],
      knowledge: ['encoder', 'reportEncoder', 'corpus'],
    },
    alterInput: mortality.forks?.alterInput,
  },
  patient: (state) => ({ patientIdentifiers: state.case.patientIdentifiers }),
  pin: async (options, host, keep) => (await import('./pins.js')).pinBaseline(options, host, keep),
  readMessage: mortality.readMessage,
  identifyingInput: mortality.identifyingInput,
  pairingKey: mortality.pairingKey,
  result: ({ state, usage }) => resultOf(state, usage),
  report: baselineReport,
};

/** It has no settings of its own: those of the baseline that is being trained decide. */
export const trainingRegistration: WorkflowRegistration<TrainingState, object, TrainingInput> = {
  versions: [trainingWorkflow],
  optionsSchema: z.strictObject({}),
  listed: false,
  ports,
  patient: registration.patient,
  pin: async (_options, host) => (await import('./pins.js')).pinTraining(host),
  copiesOf: async (host, ids) => (await import('./stores.js')).copiesOf(host, ids),
  result: ({ state, usage }) => ({
    baseline: state.pinned.settings.approach,
    lesson: lessonOf(state),
    calls: usage.calls,
    tokens: { prompt: usage.prompt, completion: usage.completion },
  }),
  report: trainingReport,
};
