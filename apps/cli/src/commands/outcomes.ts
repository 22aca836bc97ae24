import type { Command } from 'commander';
import type { Receipt } from '#outcome/host/record';
import type { StatedOutcome } from '#outcome/rules';
import type { DeliberatingHost, SettingsFlags } from '#platform';
import { cohortLabels } from '../cohort-options';
import {
  actor,
  addFormatOption,
  addRecordOptions,
  counted,
  print,
  printJson,
  progressBar,
  warn,
  withPlatform,
  withProgress,
  type Format,
} from '../common';
import { addInputOptions, inputOptions, type InputFlags } from '../input-options';

interface OutcomesFlags extends SettingsFlags, InputFlags {
  readonly format: Format;
}

const EXAMPLES = `
A later outcome for a case corrects the earlier one, and one that comes before its case waits.

Examples:
  consilium outcomes add Outcomes-a.txt discharges.xlsx
  consilium list --workflow outcome
  consilium eval --recorded`;

export function register(program: Command): void {
  const outcomes = program
    .command('outcomes')
    .description('record who died in hospital, so that the served results can be scored')
    .addHelpText('after', EXAMPLES);
  const add = outcomes
    .command('add')
    .description('record the outcomes in label files')
    .argument('<file...>', 'a case id, and 1 for a death in hospital or 0, in any format that --labels takes')
    .action(addFiles);
  addInputOptions(addRecordOptions(addFormatOption(add, ['table', 'jsonl'])));
  const withdraw = outcomes
    .command('withdraw')
    .description('take back an outcome, so that its case has none')
    .argument('<case-id...>')
    .action((caseIds: string[], flags: OutcomesFlags) =>
      withPlatform(flags, {}, (platform) =>
        record(
          platform,
          caseIds.map((caseId) => ({ caseId, withdrawn: true })),
          flags,
        ),
      ),
    );
  addRecordOptions(addFormatOption(withdraw, ['table', 'jsonl']));
}

async function addFiles(paths: string[], flags: OutcomesFlags): Promise<void> {
  const { outcomesFromLabels } = await import('#outcome/host/from-labels');
  await withPlatform(flags, {}, async (platform) => {
    const labels = await cohortLabels({ labels: paths }, [], await inputOptions(flags, platform.settings));
    await record(platform, await outcomesFromLabels(platform, labels), flags);
    if (labels.warnings.length > 0) process.exitCode = 1;
  });
}

async function record(host: DeliberatingHost, outcomes: StatedOutcome[], { format }: OutcomesFlags): Promise<void> {
  const { recordOutcomes, RECEIPT_STATUSES } = await import('#outcome/host/record');
  const receipts: Receipt[] = [];
  const recording = recordOutcomes(host, outcomes, { by: actor() });
  for await (const receipt of withProgress(recording, progressBar('Recording', outcomes.length))) {
    if (format === 'jsonl') printJson(receipt);
    receipts.push(receipt);
  }
  const counts = RECEIPT_STATUSES.flatMap((status) => {
    const { length } = receipts.filter((receipt) => receipt.status === status);
    return length === 0
      ? []
      : `${length.toLocaleString('en')} ${status === 'erased' ? 'dropped for erased cases' : status}`;
  });
  const waiting = receipts.filter((receipt) => receipt.waiting && receipt.outcomeId).length;
  const wait = waiting === 0 ? '' : ` The log has no case yet for ${waiting.toLocaleString('en')} of them.`;
  (format === 'jsonl' ? warn : print)(`${counted(receipts.length, 'outcome')}: ${counts.join(', ') || 'none'}.${wait}`);
}
