import type { ClinicalCase } from '#ehr/pure';
import { withoutUndefined } from '#engine';
import {
  alterCase,
  mortalityWorkflow,
  PRESETS,
  settingsSchema,
  type MortalitySettings,
  type MortalityState,
} from '#mortality';
import { inputs } from '../live/inputs';
import { terminalReport } from './mortality-report';
import type { WorkflowRegistration } from './registration';

export const registration: WorkflowRegistration<MortalityState, MortalitySettings, ClinicalCase> = {
  versions: [mortalityWorkflow],
  optionsSchema: settingsSchema,
  presets: PRESETS,
  pin: async (options, platform) => (await import('./mortality-pins.js')).pinMortality(options, platform),
  readMessage: async (body, platform) => (await import('#ehr')).readMessage(body, await platform.use(inputs)),
  // A warning's line number moves with the other cases of its file.
  essenceOf: (stay) => ({ ...stay, warnings: stay.warnings.map((warning) => warning.replace(/\bline \d+/g, 'line')) }),
  alterInput: alterCase,
  result({ state, usage }) {
    if (state.prediction) return state.prediction;
    const { patientId, encounterId, warnings } = state.case;
    return {
      ...withoutUndefined({ patientId, encounterId }),
      bundle: state.pinned.bundle.id,
      panel: state.panel,
      tokens: { prompt: usage.prompt, completion: usage.completion },
      warnings,
    };
  },
  report: terminalReport,
};
