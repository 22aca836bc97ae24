import { join } from 'node:path';
import type { Command } from 'commander';
import type { SettingsFlags } from '#platform';
import {
  actor,
  addFormatOption,
  addSettingsOptions,
  oneLine,
  phases,
  positiveInteger,
  print,
  printJson,
  table,
  warn,
  withPlatform,
  type Format,
} from '../common';
import { addSelectionOptions, selectionOf, type RecordedFlags } from '../recorded-options';

interface RecalibrateFlags extends SettingsFlags, RecordedFlags {
  readonly out: string;
  readonly force?: boolean;
  readonly seed: number;
  readonly format: Format;
}

const EXAMPLES = `
It needs 100 recorded deaths, and no Python. Nothing that is served changes until you name the new bundle.

Examples:
  consilium recalibrate --until 2026-06-30 --out site-bundle
  consilium serve --bundle site-bundle`;

export function register(program: Command): void {
  const command = program
    .command('recalibrate')
    .description('make a copy of the bundle that is calibrated to the recorded outcomes')
    .requiredOption('--out <dir>', 'the folder to write')
    .option('--force', 'replace a bundle that is already there')
    .option('--seed <n>', 'for the folds in which the gain is measured', positiveInteger, 42)
    .addHelpText('after', EXAMPLES)
    .action(recalibrateBundle);
  addSettingsOptions(addFormatOption(addSelectionOptions(command), ['table', 'jsonl']));
}

async function recalibrateBundle(flags: RecalibrateFlags): Promise<void> {
  const [{ recalibrate }, { CARD_FILE, gainRows, gainText }] = await Promise.all([
    import('#research/recorded/recalibrate'),
    import('#experts'),
  ]);
  const selection = selectionOf(flags);
  const { progress, stop } = phases();
  const { id, recalibration } = await withPlatform(flags, { workflow: 'mortality' }, (platform) =>
    recalibrate(platform, {
      ...{ ...flags, selection, progress, notice: warn },
      logRead: (ids) => platform.audit.logAccess(actor(), 'train', ids),
    }),
  ).finally(stop);

  if (flags.format === 'jsonl') return printJson({ bundle: id, out: flags.out, ...recalibration });
  print(`${table(gainRows(recalibration))}\n\n${gainText(recalibration)}`);
  print(oneLine(`Wrote bundle ${id}. Its model card is ${join(flags.out, CARD_FILE)}`));
}
