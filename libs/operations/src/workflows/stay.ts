import { WINDOW_HOURS } from '#ehr/pure';
import { printable } from '#engine';
import { type StayInput, type StayOptions, stayOptionsSchema, type Trigger } from '../live/stay-events';
import { StayRecord, type StayState } from '../live/stay-state';
import { stayWorkflow } from '../live/stay-workflow';
import type { WorkflowRegistration } from './registration';

const REASONS: Readonly<Record<Trigger, string>> = {
  hour: 'set hour',
  request: 'on request',
  band: "the experts' risk changed band",
  revision: 'late or corrected values',
  discharge: 'discharge',
};

function describe(state: StayState): {
  fragments: number;
  hour?: number;
  stay: string;
  expertsRisk?: number;
  deliberations: { deliberationId: string; hour: number; trigger: Trigger }[];
  warnings: readonly string[];
} {
  const record = new StayRecord(state);
  const isPlaced = record.clock !== undefined || record.draft.admitted !== undefined;
  const built = isPlaced ? record.until(WINDOW_HOURS) : {};
  return {
    fragments: state.fragments.length,
    hour: record.clock,
    stay: record.draft.state ?? (isPlaced ? 'admitted' : 'awaiting admission'),
    expertsRisk: state.assessed?.risk,
    deliberations: state.deliberations.map(({ deliberationId, hour, trigger }) => ({ deliberationId, hour, trigger })),
    warnings: built.case?.warnings ?? (built.fault ? [built.fault] : []),
  };
}

export const registration: WorkflowRegistration<StayState, StayOptions, StayInput> = {
  versions: [stayWorkflow],
  optionsSchema: stayOptionsSchema,
  listed: false,
  pin: async (settings, platform) => ({
    settings,
    bundle: await (await import('../resources/experts.js')).pinBundle(platform),
  }),
  result: ({ state }) => describe(state),
  report({ state }) {
    const { fragments, hour, stay, deliberations, warnings } = describe(state);
    const { assessed } = state;
    const tenths = (value: number): string => value.toFixed(1);
    return [
      `Live stay ${state.input.caseId}: ${stay}, ${fragments} fragment${fragments === 1 ? '' : 's'}${hour === undefined ? '' : `, up to hour ${tenths(hour)}`}`,
      ...(assessed
        ? [`Experts' risk at hour ${tenths(assessed.hour)}: ${tenths(assessed.risk * 100)}% (${assessed.band})`]
        : []),
      deliberations.length > 0 ? 'Deliberations:' : 'Not deliberated yet.',
      ...deliberations.map((it) => `  ${it.deliberationId}  to hour ${tenths(it.hour)}  ${REASONS[it.trigger]}`),
      ...warnings.map((warning) => `Warning: ${warning}`),
      'Decision support for research and audit. Not a medical device.',
    ]
      .map((line) => printable(line))
      .join('\n');
  },
};
