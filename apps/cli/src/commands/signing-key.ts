import type { Command } from 'commander';
import type { SettingsFlags } from '#platform';
import { actor, addFormatOption, addSetOptions, oneLine, print, printJson, withPlatform } from '../common';

interface RotateFlags extends SettingsFlags {
  readonly format: 'table' | 'jsonl';
  readonly lost?: boolean;
}

const EXPLANATION = `
The old key vouches for the new one, and is then destroyed. Earlier checkpoints and exports
stay trusted. Running services that share the key folder use the new key from their next signature.
Where each has its own copy, give them the folder anew.`;

export function register(program: Command): void {
  const command = program
    .command('signing-key')
    .description('manage the key that signs checkpoints, exports and archives')
    .command('rotate')
    .description('replace the signing key')
    .option('--lost', 'go on without the old key, which cannot be restored')
    .addHelpText('after', EXPLANATION)
    .action(rotate);
  addFormatOption(command, ['table', 'jsonl']);
  addSetOptions(command);
}

async function rotate(flags: RotateFlags): Promise<void> {
  await withPlatform(flags, {}, async ({ audit }) => {
    const rotation = await audit.rotateSigningKey({ lost: flags.lost }, actor());
    if (flags.format === 'jsonl') return printJson(rotation);
    const { oldKey, newKey, vouched, publicKeyFile } = rotation;
    print(`The signing key is now ${newKey}. What the old key, ${oldKey}, signed stays trusted.`);
    print(
      vouched
        ? 'The old key has vouched for the new one, so copies of the old public key still check everything.'
        : 'The old key could not vouch for the new one, so give your auditors the public key anew.',
    );
    print(oneLine(`Back up the key folder again. The public keys are in ${publicKeyFile}.`));
  });
}
