import type { Command } from 'commander';
import type { ArchiveReport, SettingsFlags } from '#platform';
import {
  actor,
  addFormatOption,
  addSetOptions,
  counted,
  isoTime,
  oneLine,
  print,
  printJson,
  progressBar,
  warn,
  withPlatform,
} from '../common';

interface ArchiveFlags extends SettingsFlags {
  readonly format: 'table' | 'jsonl';
  readonly before: Date;
  readonly out: string;
}

const EXPLANATION = `
The log keeps each deliberation's row, its chain of hashes and where it went. What is held,
unfinished or part of an open stay is not moved. It is safe to stop this command, and to run it again.

On PostgreSQL it needs only the services' rights ('consilium migrate --grant'). The space is then
used again for new records; giving it back to the disk takes the owner's VACUUM FULL.

Example:
  consilium archive --before 2026-01-01 --out /archive/consilium
  consilium verify --all --archive /archive/consilium`;

const REASONS: Record<keyof ArchiveReport['kept'], string> = {
  held: 'under a legal hold',
  open: 'of stays that are still open',
  unfinished: 'running, waiting or failed',
  needed: 'needed by an unfinished fork',
  unsent: 'with messages that no service has published yet',
  changed: 'changed or erased meanwhile',
};

export function register(program: Command): void {
  const command = program
    .command('archive')
    .description('move finished deliberations to signed files, and free their space in the log')
    .requiredOption('--before <time>', 'those last changed before this ISO time (UTC unless it has a zone)', (text) =>
      isoTime(text, '00:00'),
    )
    .requiredOption('--out <dir>', 'the folder for the files')
    .addHelpText('after', EXPLANATION)
    .action(archive);
  addFormatOption(command, ['table', 'jsonl']);
  addSetOptions(command);
}

async function archive(flags: ArchiveFlags): Promise<void> {
  await withPlatform(flags, {}, async ({ audit, settings }) => {
    const progress = progressBar('Archiving');
    const request = { before: flags.before, folder: flags.out, onProgress: progress.tick };
    const report = await audit.archive(request, actor()).finally(progress.stop);
    if (flags.format === 'jsonl') printJson(report);
    else printReport(report, flags.out);
    if (report.problems.length > 0) process.exitCode = 1;
    if (report.archived === 0) return;
    warn(`${flags.out} now holds the only copy: back it up. Give it to verify and erase with --archive.`);
    if (settings.databaseUrl)
      warn("PostgreSQL will use the space again. To give it back to the disk, its owner runs 'VACUUM FULL payloads'.");
  });
}

function printReport({ archived, files, kept, problems }: ArchiveReport, folder: string): void {
  print(oneLine(`Archived ${counted(archived, 'deliberation')} to ${counted(files.length, 'file')} in ${folder}.`));
  for (const [reason, count] of Object.entries(kept)) {
    print(`Kept in the log: ${count} ${REASONS[reason as keyof typeof REASONS]}.`);
  }
  for (const { deliberationId, sequence, difference } of problems) {
    print(oneLine(`Kept in the log, since it does not verify: ${deliberationId}, event ${sequence}: ${difference}`));
  }
}
