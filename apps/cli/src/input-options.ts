import type { Command } from 'commander';
import type { InputOptions } from '#ehr';
import { UsageError } from '#engine';
import type { Settings } from '#platform';
import { readingProgress, warn } from './output';

export interface InputFlags {
  readonly mapping?: string;
  readonly dateOrder?: string;
  readonly decimal?: string;
  readonly timezone?: string;
  readonly caseId?: string;
  readonly atHour?: string;
}

export function addInputOptions(command: Command): Command {
  return command
    .option('--mapping <file>', "a YAML or JSON file with a site's own column and variable names")
    .option('--date-order <dmy|mdy>', 'how to read a date such as 01/02/2024, where the file does not show it')
    .option('--decimal <point|comma>', 'how to read a number such as 1,200, where the file does not show it')
    .option('--timezone <zone>', 'the zone of times that state none, such as Europe/Berlin')
    .option('--case-id <id>', 'the id of a table that holds one stay and has no column for it');
}

/** For the commands that assess cases. Training chooses its own windows. */
export const addAtHourOption = (command: Command): Command =>
  command.option(
    '--at-hour <hour|latest>',
    'take the 48 hours that end there, in hours from ICU admission (default: the first 48)',
  );

/** Flags win over the `input` section of the settings. */
export async function inputOptions(flags: InputFlags, all: Settings): Promise<InputOptions> {
  const [{ inputSettingsSchema, loadInputOptions, parseAtHour }, { INPUT_SETTINGS }, { sectionOf }] = await Promise.all(
    [import('#ehr'), import('#mortality/host/inputs'), import('#platform')],
  );
  const settings = sectionOf(all, INPUT_SETTINGS);
  const parsed = inputSettingsSchema.safeParse({
    mapping: flags.mapping ?? settings.mapping,
    dateOrder: flags.dateOrder?.toLowerCase() ?? settings.dateOrder,
    decimal: flags.decimal?.toLowerCase() ?? settings.decimal,
    timezone: flags.timezone ?? settings.timezone,
  });
  if (!parsed.success) {
    const flagOf = (key: unknown): string => `--${String(key).replace('dateOrder', 'date-order')}`;
    throw new UsageError(parsed.error.issues.map(({ path, message }) => `${flagOf(path[0])}: ${message}`).join('; '));
  }
  const atHour = flags.atHour === undefined ? undefined : parseAtHour(flags.atHour);
  if (flags.atHour !== undefined && atHour === undefined) {
    throw new UsageError('--at-hour: give a number of hours from 0 up, or "latest"');
  }
  return {
    ...(await loadInputOptions(parsed.data)),
    atHour,
    caseId: flags.caseId?.trim() || undefined,
    onNotice: warn,
    progress: readingProgress,
  };
}
