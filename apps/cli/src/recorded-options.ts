import { Option, type Command } from 'commander';
import { UsageError } from '#engine';
import type { Selection } from '#outcome/host/recorded';
import { collect, isoTime } from './common';

export interface RecordedFlags {
  readonly since?: Date;
  readonly until?: Date;
  readonly ward?: readonly string[];
}

/** For the commands that take the recorded cases as their cohort. */
export function addSelectionOptions(command: Command): Command {
  return command
    .option('--since <time>', 'only recorded stays whose result was served from then on', (text) =>
      isoTime(text, '00:00'),
    )
    .option('--until <time>', 'only those served up to then; a date includes its day', (text) =>
      isoTime(text, '23:59:59.999'),
    )
    .option('--ward <name>', 'only those on this ward; may be repeated', collect);
}

/** Adds `--recorded`, which takes the place of paths and of the flags named in `conflicts`. */
export function addRecordedOption(command: Command, description: string, conflicts: readonly string[]): Command {
  command.addOption(new Option('--recorded', description).conflicts([...conflicts]));
  return addSelectionOptions(command).hook('preAction', () => {
    const { recorded, since, until, ward } = command.opts<RecordedFlags & { recorded?: boolean }>();
    if (recorded && command.args.length > 0) throw new UsageError('--recorded reads the log, and takes no path.');
    if (!recorded && (since ?? until ?? ward)) throw new UsageError('--since, --until and --ward need --recorded.');
  });
}

export function selectionOf({ since, until, ward }: RecordedFlags): Selection {
  if (since && until && since > until) throw new UsageError('--since is later than --until.');
  return { since, until, wards: ward };
}
