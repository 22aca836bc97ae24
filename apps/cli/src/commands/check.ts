import type { Command } from 'commander';
import type { SettingsFlags } from '#platform';
import { addFormatOption, addSettingsOptions, oneLine, print, printJson, withPlatform } from '../common';

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('test each configured service, and say what to fix')
    .addHelpText('after', '\nExit status 2 means that something needs fixing. A configured model gets one real call.')
    .action(check);
  addFormatOption(command, ['table', 'jsonl']);
  addSettingsOptions(command);
}

async function check(flags: SettingsFlags & { format: 'table' | 'jsonl' }): Promise<void> {
  await withPlatform(flags, {}, async (platform) => {
    const { checkPlatform } = await import('#platform/check');
    const { SignOn } = await import('#gateway');
    const results = (await Promise.all([checkPlatform(platform), SignOn.check(platform.settings.oidc)])).flat();
    const width = Math.max(...results.map(({ name }) => oneLine(name).length));
    for (const result of results) {
      if (flags.format === 'jsonl') {
        printJson(result);
        continue;
      }
      print(`${result.ok ? 'ok  ' : 'FAIL'}  ${oneLine(result.name).padEnd(width)}  ${oneLine(result.detail)}`);
      if (result.fix) print(`      ${''.padEnd(width)}  Fix: ${oneLine(result.fix)}`);
    }
    if (results.some(({ ok }) => !ok)) process.exitCode = 2;
  });
}
