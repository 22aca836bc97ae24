import type { Command } from 'commander';
import type { InputOptions, Labels } from '#ehr';
import { collect, warn } from './common';

export interface CohortFlags {
  readonly labels?: readonly string[];
  readonly allStays?: boolean;
}

export function addCohortOptions(command: Command): Command {
  return command
    .option(
      '--labels <file>',
      'the outcomes: a case id, and 1 for a death in hospital or 0; may be repeated (default: those in a folder of MIMIC or CLIF)',
      collect,
    )
    .option('--all-stays', 'keep the stays that end within the window too, and the children of MIMIC or CLIF');
}

/** The outcomes that `--labels` names, or else those that the cases' own folders hold. */
export async function cohortLabels(flags: CohortFlags, paths: readonly string[], input: InputOptions): Promise<Labels> {
  const { readLabels, readOutcomes } = await import('#ehr');
  const labels = await (flags.labels ? readLabels(flags.labels, input) : readOutcomes(paths, input));
  labels.warnings.forEach((warning) => warn(`warning: ${warning}`));
  return labels;
}
