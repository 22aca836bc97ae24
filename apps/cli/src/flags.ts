import { InvalidArgumentError, Option, type Command } from 'commander';

export type Format = 'table' | 'jsonl' | 'csv' | 'fhir';

export const ID_HELP = 'a deliberation id, its first 4 or more characters, or a case id';

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Expected a whole number, 1 or more.');
  return Number(text);
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** `timeOfDay` is what a bare date means. */
export function isoTime(text: string, timeOfDay: string): Date {
  const [, date, time = timeOfDay, zone = 'Z'] = ISO_TIME.exec(text.trim()) ?? [];
  const parsed = new Date(`${date}T${time}${zone.toUpperCase()}`);
  // `Date` takes 30 February for a day in March.
  if (Number.isNaN(parsed.getTime()) || new Date(date!).toISOString().slice(0, 10) !== date)
    throw new InvalidArgumentError('Expected an ISO time, such as 2026-03-01T14:30Z.');
  return parsed;
}

export function addArchiveOption(command: Command, purpose: string): Command {
  return command.option('--archive <dir>', `${purpose}; may be repeated`, collect);
}

/** For commands that only need to find the log. */
export function addConfigOption(command: Command): Command {
  return command.option('--config <file>', 'the settings file (default: consilium.yaml)');
}

/** For commands that read settings, but deliberate nothing. */
export function addSetOptions(command: Command): Command {
  return addConfigOption(command.option('--set <key=value>', 'change one setting; may be repeated', collect));
}

function modelOptions(): Option[] {
  return [
    new Option('--preset <name>', 'a named set of settings, such as paper'),
    new Option('--bundle <dir>', 'the model bundle (default: the shipped one)'),
    new Option('--concurrency <n>', 'model calls in flight').argParser(positiveInteger),
  ];
}

export function addSettingsOptions(command: Command): Command {
  for (const option of modelOptions()) command.addOption(option);
  return addSetOptions(command);
}

/**
 * For commands that work on the record, which no model flag can change. Their help leaves those flags out, but they
 * take them, so that a script can pass on the flags that it gave to `run`.
 */
export function addRecordOptions(command: Command): Command {
  for (const option of modelOptions()) command.addOption(option.hideHelp());
  return addSetOptions(command);
}

/** The first format is the default. */
export function addFormatOption(command: Command, formats: readonly string[]): Command {
  return command.addOption(
    new Option('--format <format>', 'how results are written').choices(formats).default(formats[0]),
  );
}
