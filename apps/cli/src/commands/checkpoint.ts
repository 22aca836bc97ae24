import type { Command } from 'commander';
import { UsageError } from '#engine';
import type { SettingsFlags } from '#platform';
import { actor, addSetOptions, print, withPlatform } from '../common';

const EXPLANATION = `
A database that is older than the kept checkpoint fails verification, and is not signed. After a
restore that is as it should be: save the output of \`consilium verify --all\`, which names what
was lost, and then run this. It clears this machine's key folder and the topic of checkpoints.`;

export function register(program: Command): void {
  const command = program
    .command('checkpoint')
    .description('manage the newest checkpoint, which is kept outside the database')
    .command('forget')
    .description('accept a database that was restored on purpose')
    .option('--yes', 'confirm it')
    .addHelpText('after', EXPLANATION)
    .action(async (flags: SettingsFlags & { yes?: boolean }) => {
      if (!flags.yes) throw new UsageError('this removes the evidence that the database was once longer. Add --yes.');
      await withPlatform(flags, {}, ({ audit }) => audit.forgetCheckpoint(actor()));
      print('The kept checkpoint is forgotten, and the log is signed as it stands.');
    });
  addSetOptions(command);
}
