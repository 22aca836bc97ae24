import type { Command } from 'commander';
import type { SettingsFlags } from '#platform';
import { actor, addFormatOption, addSettingsOptions, ID_HELP, warn, withPlatform, type Format } from '../common';
import { printDiff } from '../diff-printer';
import { processFlags } from '../fork-options';
import { resultPrinter } from '../result-printer';

interface ForkFlags extends SettingsFlags {
  readonly format: Format;
  readonly current?: boolean;
}

const EXAMPLES = `
Whatever is not changed stays as the original pinned it, and each unchanged request reuses
its recorded answer. A fork is never published, and is never the case's result.

Examples:
  consilium fork a-17 --set lactate=2          had every lactate been 2
  consilium fork a-17 --set lactate@46.5=2     had the one at hour 46.5 been 2
  consilium fork a-17 --set max_round=1
  consilium fork a-17 --set model=qwen3-32b`;

export function register(program: Command): void {
  const command = program
    .command('fork')
    .description('run a deliberation again with a changed observation, setting or model')
    .argument('<id>', ID_HELP)
    .option('--current', "use today's prompts, models, bundle and corpus")
    .addHelpText('after', EXAMPLES)
    .action(fork);
  addFormatOption(command, ['table', 'jsonl', 'csv']);
  addSettingsOptions(command);
}

async function fork(reference: string, flags: ForkFlags): Promise<void> {
  const { set = [], preset, current, bundle, format } = flags;
  await withPlatform(processFlags(flags), { stages: 'unless-streaming' }, async (platform) => {
    const parent = await platform.deliberations.resolve(reference);
    const request = { set, preset, current, currentBundle: bundle !== undefined, trusted: true };
    const { id } = await platform.audit.fork(parent, request, actor());
    const result = await platform.deliberations.awaitResult(id);
    if (format === 'table') printDiff(await platform.audit.diff(parent, id, actor()));
    else await (await resultPrinter(platform, { format })).print(result);
    if (result.status !== 'failed') return;
    warn(`failed: ${result.error}`);
    process.exitCode = 1;
  });
}
