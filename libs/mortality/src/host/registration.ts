import { isLookBack, type ClinicalCase } from '#ehr/pure';
import { isRecord } from '#engine';
import { KNOWLEDGE_PORT, LANGUAGE_MODEL_PORT, type PortDeclaration, type WorkflowRegistration } from '#platform';
import {
  alterCase,
  isAssessed,
  mortalityRules,
  optionsSchema,
  PRESETS,
  resultOf,
  ROLES,
  type MortalityOptions,
  type MortalityState,
} from '../rules';
import { INPUT_SETTINGS } from './inputs';
import { mortalityReport } from './report';

export const EXPERTS_PORT: PortDeclaration = {
  name: 'bundle',
  kinds: ['experts', 'fusion'],
  repeatable: ['experts', 'fusion'],
  load: () => import('./experts.js'),
};

/** Neither keeps an id that an erasure could follow. */
const LEARNT_FROM = [
  "this patient's values and outcome, without ids, if `eval --examples` showed them to few-shot: in its settings and prompts",
  'bundles that were trained or recalibrated on this patient',
];

const isCriticalNow = (state: MortalityState): boolean =>
  isAssessed(state) && !state.case.unreadHours && state.evidence.bedside.critical.length > 0;

export const registration: WorkflowRegistration<MortalityState, MortalityOptions, ClinicalCase> = {
  versions: [mortalityRules(1), mortalityRules(2)],
  optionsSchema,
  sections: [INPUT_SETTINGS],
  presets: PRESETS,
  roles: ROLES,
  ports: [EXPERTS_PORT, KNOWLEDGE_PORT, LANGUAGE_MODEL_PORT],
  forks: {
    pinsBySetting: { llm: ['models'], bundle: ['bundle'], knowledge: ['corpus', 'reportEncoder'] },
    alterInput: alterCase,
  },
  eventTopics: [
    'case.submitted',
    'evidence.built',
    'department.assigned',
    'opinion.produced',
    'residual.computed',
    'report.finalized',
    'prediction.fused',
  ],
  current: { topic: 'risk.current', isLookBack },
  alarms: { about: 'mortality', areRaised: (before, after) => !before.evidence && isCriticalNow(after) },
  patient: (state) => ({ patientIdentifiers: state.case.patientIdentifiers }),
  copiesOf: () => Promise.resolve(LEARNT_FROM),
  wardOf: ({ profile }) => profile.ward,
  metrics: async ({ registry }) => new (await import('./metrics.js')).MortalityMetrics(registry).count,
  pin: async (...needs) => (await import('./pins.js')).pinMortality(...needs),
  readMessage: async (...message) => (await import('./read-cases.js')).readMessage(...message),
  readUpload: async (...upload) => (await import('./read-cases.js')).readUpload(...upload),
  // A warning's line number moves with the other cases of its file.
  identifyingInput: (stay) => ({
    ...stay,
    warnings: stay.warnings.map((warning) => warning.replace(/\bline \d+/g, 'line')),
  }),
  pairingKey: (item) =>
    isRecord(item) && typeof item.variable === 'string' ? `${item.variable}@${String(item.hour)}` : undefined,
  result: ({ state, usage }) => resultOf(state, usage),
  report: mortalityReport,
};
