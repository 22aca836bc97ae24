import type { WorkflowRegistration } from '../workflows/registration';
import type { StayInput } from './events';
import { optionsSchema, type StayOptions } from './options';
import { stayReport } from './report';
import { resultOf } from './result';
import type { StayState } from './state';
import { stayWorkflow } from './workflow';

export const registration: WorkflowRegistration<StayState, StayOptions, StayInput> = {
  versions: [stayWorkflow],
  optionsSchema,
  listed: false,
  ongoing: true,
  pin: async (settings, platform) => ({
    settings,
    bundle: await (await import('../resources/experts.js')).pinBundle(platform),
  }),
  result: ({ state }) => resultOf(state),
  report: stayReport,
};
