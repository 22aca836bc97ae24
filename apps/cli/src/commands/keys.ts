import type { Command } from 'commander';
import { UsageError } from '#engine';
import type { KeyStore } from '#gateway';
import type { SettingsFlags } from '#platform';
import { addConfigOption, addFormatOption, print, printJson, table, warn, withPlatform } from '../common';

const DAY_MILLISECONDS = 86_400_000;

const ROLES_HELP = `
Roles:
  submit  sends cases and observations
  read    lists, reads, replays, verifies and exports
  admin   everything, with erasure, legal holds and the access log
Reviews, forks, retries and answers need both read and submit.

Example:
  consilium keys create "Ward 4 interface" --role submit --expires 365`;

export function register(program: Command): void {
  const keys = program.command('keys').description("manage the gateway's API keys").addHelpText('after', ROLES_HELP);

  addConfigOption(keys.command('create'))
    .description('make a key and print it, once; from then on the gateway asks for keys')
    .argument('<name>', 'whose key it is; the access log and reviews show this name')
    .requiredOption('--role <roles...>', 'submit, read or admin; several may be given')
    .option('--expires <days>', 'let the key lapse after this many days')
    .addHelpText('after', ROLES_HELP)
    .action((name: string, flags: SettingsFlags & { role: string[]; expires?: string }) =>
      withKeys(flags, async (store) => {
        print(await store.create(name, await parseRoles(flags.role), parseExpiry(flags.expires)));
        warn(`Copy this key now. ${store.place} holds only its digest.`);
      }),
    );

  addFormatOption(addConfigOption(keys.command('list')), ['table', 'jsonl'])
    .description('list the keys, without their secrets')
    .action((flags: SettingsFlags & { format: string }) => withKeys(flags, (store) => listKeys(store, flags.format)));

  addConfigOption(keys.command('revoke'))
    .description('end a key at once, in a running gateway too')
    .argument('<name>')
    .action((name: string, flags: SettingsFlags) =>
      withKeys(flags, async (store) => {
        await store.revoke(name);
        print(`Revoked "${name}".`);
      }),
    );
}

async function withKeys(flags: SettingsFlags, work: (keys: KeyStore) => Promise<void>): Promise<void> {
  const { openKeys } = await import('#gateway');
  await withPlatform(flags, {}, async (platform) => work(await openKeys(platform)));
}

async function listKeys(store: KeyStore, format: string): Promise<void> {
  const { keyState } = await import('#gateway');
  const keys = store.list().map((key) => {
    const { sha256, ...shown } = key;
    return { ...shown, state: keyState(key) };
  });
  if (format === 'jsonl') return keys.forEach(printJson);
  if (keys.length === 0) return warn('There are no keys. Make one with `consilium keys create NAME --role ROLE`.');
  const rows = keys.map(({ name, roles, state, createdAt, expiresAt }) => [
    name,
    roles.join(', '),
    state,
    createdAt.slice(0, 10),
    expiresAt?.slice(0, 10) ?? 'never',
  ]);
  print(table([['NAME', 'ROLES', 'STATE', 'CREATED', 'EXPIRES'], ...rows]));
}

async function parseRoles(given: readonly string[]): Promise<Parameters<KeyStore['create']>[1]> {
  const { ROLES } = await import('#gateway');
  return given
    .flatMap((list) => list.split(','))
    .map((name) => {
      const role = ROLES.find((each) => each === name.trim().toLowerCase());
      if (!role) throw new UsageError(`"${name}" is not a role. The roles are ${ROLES.join(', ')}.`);
      return role;
    });
}

function parseExpiry(days: string | undefined): Date | undefined {
  if (days === undefined) return undefined;
  if (!/^[1-9]\d{0,4}$/.test(days)) throw new UsageError(`--expires takes a whole number of days, not "${days}".`);
  return new Date(Date.now() + Number(days) * DAY_MILLISECONDS);
}
