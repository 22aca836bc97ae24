import type { Command } from 'commander';
import type { AccessQuery, AccessRow, Platform, SettingsFlags } from '#platform';
import {
  addFormatOption,
  addSetOptions,
  positiveInteger,
  print,
  printJson,
  table,
  warn,
  withPlatform,
} from '../common';
import { forEachPage } from '../pages';

interface AccessFlags extends SettingsFlags {
  readonly format: 'table' | 'jsonl';
  readonly limit?: number;
  readonly patient?: string;
  readonly actor?: string;
}

const DEFAULT_LIMIT = 50;

export function register(program: Command): void {
  const command = program
    .command('accesses')
    .description('show who read, listed, exported, forked or erased what, newest first')
    .argument('[id]', 'a case id, for all of the case; or a deliberation id or its start, for it and its forks')
    .option('--patient <id>', 'everyone who has seen anything of this patient')
    .option('--actor <name>', "what this person or system has seen: a key's name, sso:NAME or cli:USER")
    .option(
      '--limit <n>',
      `at most this many (default: ${DEFAULT_LIMIT}; with --patient or --actor, all)`,
      positiveInteger,
    )
    .action(accesses);
  addFormatOption(command, ['table', 'jsonl']);
  addSetOptions(command);
}

async function accesses(reference: string | undefined, flags: AccessFlags): Promise<void> {
  await withPlatform(flags, {}, async (platform) => {
    const { patient: patientId, actor } = flags;
    const query = { ...(reference && (await filterOf(platform, reference))), patientId, actor };
    const limit = flags.limit ?? (patientId === undefined && actor === undefined ? DEFAULT_LIMIT : Infinity);
    const hasMore = await forEachPage(
      (page) => platform.audit.accesses({ ...query, ...page }),
      limit,
      (rows) => {
        if (rows.length === 0) warn(`No entry matches.${hintFor(actor)}`);
        else if (flags.format === 'jsonl') rows.forEach(printJson);
        else print(table([['TIME', 'WHO', 'ACTION', 'DELIBERATION', 'CASE', 'PATIENT'], ...rows.flatMap(linesOf)]));
      },
    );
    if (hasMore) warn('There are more: use --limit.');
  });
}

/** A person's bare name is taken for a key's, and the empty answer would clear them wrongly. */
function hintFor(actor: string | undefined): string {
  return actor === undefined || actor.includes(':') ? '' : ' A person is named sso:NAME or cli:USER.';
}

async function filterOf(platform: Pick<Platform, 'log' | 'deliberations'>, reference: string): Promise<AccessQuery> {
  const { directory } = await platform.log();
  const { rows } = await directory.list({ caseId: reference, includeEvaluations: true, limit: 1 });
  return rows.length > 0 ? { caseId: reference } : { deliberationId: await platform.deliberations.resolve(reference) };
}

/** A list takes a line for each row that it showed. */
function linesOf(row: AccessRow): (string | undefined)[][] {
  const entry = [row.time, row.actor, row.refused ? `${row.action} (${row.refused})` : row.action];
  return (row.listed ?? [row]).map(({ deliberationId, caseId, patientId }, index) => [
    ...entry.map((cell) => (index === 0 ? cell : '')),
    deliberationId,
    caseId,
    patientId,
  ]);
}
