import { INPUT_SETTINGS } from '#mortality/host/inputs';
import { EXPERTS_PORT } from '#mortality/host/registration';
import type { WorkflowRegistration } from '#platform';
import { CDS_CHECK, OUTLET_SECTIONS, OUTLETS } from '../outlets/declarations';
import { optionsSchema, resultOf, VERSIONS, type AnyStay, type StayInput, type StayOptions } from '../rules';
import { hasEnded, hasNewCriticalValue, patientOf } from '../rules/versions';
import { MLLP, MLLP_SETTINGS } from './mllp/declaration';
import { stayReport } from './report';

export const OBSERVATIONS_TOPIC = 'observations';

export const registration: WorkflowRegistration<AnyStay, StayOptions, StayInput> = {
  versions: VERSIONS,
  optionsSchema,
  sections: [INPUT_SETTINGS, MLLP_SETTINGS, ...OUTLET_SECTIONS],
  connections: [MLLP, ...OUTLETS],
  checks: [CDS_CHECK],
  ports: [EXPERTS_PORT, { name: 'stay', kinds: ['stay'], load: () => import('./port.js') }],
  topics: [
    { name: OBSERVATIONS_TOPIC, accept: async (...message) => (await import('./feed.js')).acceptFragment(...message) },
  ],
  // Every stage reads the shared topic of wakes, and a ward's feed would flood that.
  eventTopics: ['stay.fragment.received'],
  listed: false,
  ongoing: true,
  hasEnded,
  alarms: { about: 'mortality', areRaised: hasNewCriticalValue },
  resume: async (...needs) => (await import('./resume.js')).resumeReleasedStays(...needs),
  pin: async (options, host) => (await import('./pins.js')).pinStay(options, host),
  patient: patientOf,
  result: ({ state }) => resultOf(state),
  report: stayReport,
};
