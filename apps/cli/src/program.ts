import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '#operations/package-files';

// TEMPORARY loader until all commands exist
const GROUPS: Record<string, string[]> = {
  'Deliberate:': ['run', 'inspect', 'diagnose', 'answer', 'retry'],
  'Stream:': ['serve', 'submit', 'dead-letter'],
  'Read and audit:': [
    'list',
    'show',
    'replay',
    'verify',
    'fork',
    'diff',
    'export',
    'review',
    'erase',
    'hold',
    'accesses',
  ],
  'Measure and train:': ['eval', 'train'],
  'Set up:': ['check', 'corpus', 'graph', 'keys', 'migrate'],
};

const EPILOGUE = `
Start with:  consilium run stay.json

Settings come from flags, then CONSILIUM_* variables, then consilium.yaml. With none,
the log is kept in ./.consilium and the rules panel sits, so nothing leaves this machine.
Exit status: 0 all done, 1 some case was rejected or failed, 2 wrong call or set-up.

Decision support for research and audit. Not a medical device.`;

export function buildProgram(): Command {
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string };
  const program = new Command('consilium')
    .description('Panels of AI doctors deliberate over clinical cases, on a log that anyone can replay and prove.')
    .version(version)
    .helpCommand(false)
    .showHelpAfterError('(add --help for more)')
    .addHelpText('after', EPILOGUE)
    .exitOverride();
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const name of commands) {
      try {
        (require(`./commands/${name}`) as { register(program: Command): void }).register(program);
      } catch (error) {
        if (!String(error).includes(`Cannot find module './commands/${name}'`))
          console.error(`command ${name} does not load: ${String(error).slice(0, 200)}`);
      }
    }
  }
  return program;
}
