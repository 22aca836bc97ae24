import { INPUT_SETTINGS } from '#mortality/host/inputs';
import { EXPERTS_PORT } from '#mortality/host/registration';
import type { InputTopic, WorkflowRegistration } from '#platform';
import { CDS_CHECK, OUTLET_SECTIONS, OUTLETS } from '../outlets/declarations';
import { optionsSchema, resultOf, VERSIONS, type AnyStay, type StayInput, type StayOptions } from '../rules';
import { hasEnded, hasNewCriticalValue, patientOf } from '../rules/versions';
import { MLLP } from './mllp/declaration';
import { MLLP_SETTINGS } from './mllp/settings';
import { stayReport } from './report';
import { FEED_SETTINGS, SOURCE_HEADER } from './watch/settings';
import { OBSERVATIONS_TOPIC } from './topic';

const observations: InputTopic = {
  name: OBSERVATIONS_TOPIC,
  async accept(host, bytes, { sentAt, header }) {
    const { acceptWatched } = await import('./watch/feed-watch.js');
    return acceptWatched(host, { way: 'kafka', named: header(SOURCE_HEADER), bytes }, sentAt);
  },
  async onUnreadable(host, { header }) {
    const { feedWatch } = await import('./watch/feed-watch.js');
    (await host.use(feedWatch)).count({ way: 'kafka', named: header(SOURCE_HEADER) }, 'refused');
  },
};

export const registration: WorkflowRegistration<AnyStay, StayOptions, StayInput> = {
  versions: VERSIONS,
  optionsSchema,
  sections: [INPUT_SETTINGS, FEED_SETTINGS, MLLP_SETTINGS, ...OUTLET_SECTIONS],
  connections: [MLLP, ...OUTLETS],
  checks: [CDS_CHECK],
  ports: [EXPERTS_PORT, { name: 'stay', kinds: ['stay'], load: () => import('./port.js') }],
  topics: [observations],
  // Every stage reads the shared topic of wakes, and a ward's feed would flood that.
  eventTopics: ['stay.fragment.received'],
  listed: false,
  ongoing: true,
  hasEnded,
  alarms: { about: 'mortality', areRaised: hasNewCriticalValue },
  resume: async (...needs) => (await import('./resume.js')).resumeReleasedStays(...needs),
  pin: async (options, host) => (await import('./pins.js')).pinStay(options, host),
  metrics: async (...needs) => void (await import('./watch/gauges.js')).watchFeed(...needs),
  patient: patientOf,
  result: ({ state }) => resultOf(state),
  report: stayReport,
};
