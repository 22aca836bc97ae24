import { Argument, Option, type Command } from 'commander';
import { UsageError } from '#engine';
import type { DeliveryFilter } from '#event-log';
import type { SettingsFlags } from '#platform';
import {
  actor,
  addFormatOption,
  addSetOptions,
  counted,
  oneLine,
  print,
  printJson,
  table,
  warn,
  withPlatform,
} from '../common';

type Flags = SettingsFlags & DeliveryFilter & { readonly all?: boolean; readonly format?: string };

const OUTLETS = ['webhook', 'fhir'];

function addFilters(command: Command): Command {
  return addSetOptions(command)
    .addOption(new Option('--outlet <name>', 'only those of this outlet').choices(OUTLETS))
    .addOption(new Option('--state <state>', 'only those in this state').choices(['waiting', 'refused']));
}

export function register(program: Command): void {
  const deliveries = program
    .command('deliveries')
    .description('list what the webhook and the FHIR server have not taken, and send it again');

  addFormatOption(addFilters(deliveries.command('list', { isDefault: true })), ['table', 'jsonl'])
    .description('what was refused or is waiting, with the cause')
    .action(list);

  addFilters(deliveries.command('resend'))
    .description("have the outlet's service try again at once, with each case's current result")
    .argument('[id...]', 'ids from the list')
    .option('--all', 'every one that was refused or is waiting')
    .action(resend);

  addSetOptions(deliveries.command('close'))
    .description('drop what an outlet that is no longer used is owed, and keep nothing more for it')
    .addArgument(new Argument('<outlet>').choices(OUTLETS))
    .action(close);
}

async function list(flags: Flags): Promise<void> {
  const { listDeliveries, MOST_LISTED } = await import('#stay/outlets/backlog');
  const { outlet, state } = flags;
  const rows = await withPlatform(flags, {}, (platform) => listDeliveries(platform, { outlet, state }, actor()));
  if (rows.length === MOST_LISTED) warn(`Only the first ${MOST_LISTED} are shown.`);
  if (flags.format === 'jsonl') return rows.forEach((row) => printJson(row));
  if (rows.length === 0) return warn('Nothing is waiting, and nothing was refused.');
  const cells = rows.map(({ id, outlet, kind, caseId, state, since, attempts, cause }) =>
    [id, outlet, kind, caseId, state, since.slice(0, 19), attempts, cause].map(oneLine),
  );
  print(table([['ID', 'OUTLET', 'KIND', 'CASE', 'STATE', 'SINCE (UTC)', 'TRIES', 'CAUSE'], ...cells]));
}

async function resend(ids: string[], flags: Flags): Promise<void> {
  if (ids.length > 0 === Boolean(flags.all)) throw new UsageError('name the deliveries to send again, or give --all');
  const { resendDeliveries } = await import('#stay/outlets/backlog');
  const filter = { outlet: flags.outlet, state: flags.state, ids: flags.all ? undefined : ids };
  const count = await withPlatform(flags, {}, (platform) => resendDeliveries(platform, filter, actor()));
  print(`Queued ${counted(count, 'message')} again, which \`consilium serve\` sends.`);
}

async function close(outlet: string, flags: Flags): Promise<void> {
  const { closeOutlet } = await import('#stay/outlets/backlog');
  await withPlatform(flags, {}, (platform) => closeOutlet(platform, outlet, actor()));
  print(`Nothing is kept for the outlet ${outlet} until its service starts again.`);
}
