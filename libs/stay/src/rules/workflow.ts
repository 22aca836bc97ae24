import type { Workflow } from '#engine';
import { eventSchemas, externalEventSchemas, STAGE, stayInputSchema, type StayEvent, type StayInput } from './events';
import { next } from './next';
import { presenceOf, summarize } from './result';
import { evolve, start, type StayState } from './state';

/** A running stay: it gathers fragments, keeps the risk up to date, and decides when the panel should sit. */
export const stayWorkflow: Workflow<StayState, StayEvent, StayInput> = {
  name: 'stay',
  version: 2,
  stages: { [STAGE]: ['stay.fragment.received'] },
  openingEvent: 'stay.opened',
  inputSchema: stayInputSchema,
  eventSchemas,
  externalEvents: Object.keys(externalEventSchemas),
  subject: ({ carried, ...subject }) => subject,
  start,
  evolve,
  next,
  summarize,
  presence: presenceOf,
};
