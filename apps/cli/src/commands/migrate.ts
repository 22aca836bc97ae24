import type { Command } from 'commander';
import { messageOf, UsageError } from '#engine';
import type { Platform, SettingsFlags } from '#platform';
import { addSetOptions, counted, oneLine, print, withPlatform } from '../common';

interface MigrateFlags extends SettingsFlags {
  readonly grant?: string;
  readonly fromDisk?: boolean;
  readonly rebuild?: boolean;
}

const EXPLANATION = `
Any command creates or upgrades the tables if its role may. In production, run this one as
the database's owner, and let the services connect as the role that --grant names.`;

export function register(program: Command): void {
  const command = program
    .command('migrate')
    .description("create or upgrade the log's tables")
    .option('--grant <role>', 'let an existing PostgreSQL role run the services, but never update or delete events')
    .option('--from-disk', 'copy the bundles, graphs and API keys of the data folder into PostgreSQL')
    .option('--rebuild', 'derive the lists and token totals from the events again')
    .addHelpText('after', EXPLANATION)
    .action(migrate);
  addSetOptions(command);
}

async function migrate(flags: MigrateFlags): Promise<void> {
  await withPlatform(flags, {}, async (platform) => {
    const log = await platform.log();
    print('The tables are up to date.');
    if (flags.grant !== undefined) {
      if (log.isEmbedded) throw new UsageError('--grant needs a PostgreSQL server: set CONSILIUM_DATABASE_URL');
      await log.grantServiceRole(flags.grant).catch((error: unknown) => {
        throw new UsageError(`cannot grant: ${messageOf(error)}`);
      });
      print(oneLine(`Role ${flags.grant} can run the services, and cannot update or delete events.`));
    }
    if (flags.fromDisk) {
      if (log.isEmbedded) throw new UsageError('--from-disk needs a PostgreSQL server: set CONSILIUM_DATABASE_URL');
      const copied = (await shareDataFolder(platform)).join(', ') || 'nothing new';
      print(oneLine(`The database has what ${platform.settings.dataDir} held: ${copied}.`));
    }
    if (flags.rebuild) {
      const { rebuildProjections } = await import('#platform/audit/rebuild');
      print(`Rebuilt the rows of ${counted(await rebuildProjections(platform), 'deliberation')}.`);
    }
  });
}

async function shareDataFolder(platform: Platform): Promise<string[]> {
  const [{ declaredPorts }, { SharedKeys }] = await Promise.all([
    import('#platform/runtime/ports'),
    import('#gateway'),
  ]);
  const copied: string[] = [];
  for (const port of declaredPorts(platform.workflows)) {
    copied.push(...((await (await port.load()).shareDataFolder?.(platform)) ?? []));
  }
  const keys = await (await SharedKeys.open(platform)).shareFile();
  return [...copied, ...keys.map(({ name }) => `key "${name}"`)];
}
