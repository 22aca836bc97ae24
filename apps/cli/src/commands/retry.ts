import type { Command } from 'commander';
import { mapConcurrently, UsageError } from '#engine';
import type { DeliberatingHost, SettingsFlags } from '#platform';
import {
  actor,
  addFormatOption,
  addSettingsOptions,
  ID_HELP,
  progressBar,
  warn,
  withPlatform,
  withProgress,
  type Format,
} from '../common';
import { forEachPage } from '../pages';
import { resultPrinter } from '../result-printer';

interface RetryFlags extends SettingsFlags {
  readonly format: Format;
  readonly all?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('retry')
    .description('go on with failed or interrupted deliberations, from the step where they stopped')
    .argument('[id...]', ID_HELP)
    .option('--all', 'every one that is failed or unfinished')
    .action(retry);
  addFormatOption(command, ['table', 'jsonl', 'csv', 'fhir']);
  addSettingsOptions(command);
}

async function retry(references: string[], flags: RetryFlags): Promise<void> {
  if (references.length > 0 === Boolean(flags.all))
    throw new UsageError('say what to retry: deliberation ids, or --all');
  await withPlatform(flags, { stages: 'unless-streaming' }, async (platform) => {
    const { deliberations } = platform;
    const ids = flags.all
      ? await unfinished(platform)
      : await Promise.all(references.map((text) => deliberations.resolve(text)));
    if (ids.length === 0) return warn('Nothing has failed, and nothing is unfinished.');
    await platform.audit.logAccess(actor(), 'retry', ids);

    const printer = await resultPrinter(platform, { format: flags.format, reports: ids.length === 1 });
    const results = mapConcurrently(ids, platform.settings.maxOpen, (id) => deliberations.finish(id));
    for await (const result of withProgress(results, progressBar('Retrying', ids.length))) {
      await printer.print(result);
      if (result.status !== 'failed') continue;
      warn(`failed: case ${result.caseId}: ${result.error}`);
      process.exitCode = 1;
    }
  });
}

/** Oldest first. */
async function unfinished({ deliberations, workflows }: DeliberatingHost): Promise<string[]> {
  const ids: string[] = [];
  for (const workflow of workflows.names) {
    for (const status of ['running', 'failed'] as const) {
      await forEachPage(
        (page) => deliberations.list({ workflow, status, includeForks: true, ...page }),
        Infinity,
        (rows) => ids.push(...rows.map(({ deliberationId }) => deliberationId)),
      );
    }
  }
  return [...new Set(ids)].reverse();
}
