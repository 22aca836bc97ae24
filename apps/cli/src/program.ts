import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '#platform/package-files';
import * as accesses from './commands/accesses';
import * as answer from './commands/answer';
import * as archive from './commands/archive';
import * as backtest from './commands/backtest';
import * as check from './commands/check';
import * as checkpoint from './commands/checkpoint';
import * as corpus from './commands/corpus';
import * as deadLetter from './commands/dead-letter';
import * as deliveries from './commands/deliveries';
import * as diagnose from './commands/diagnose';
import * as diff from './commands/diff';
import * as erase from './commands/erase';
import * as evalCommand from './commands/eval';
import * as exportCommand from './commands/export';
import * as fork from './commands/fork';
import * as graph from './commands/graph';
import * as hold from './commands/hold';
import * as inspect from './commands/inspect';
import * as keys from './commands/keys';
import * as list from './commands/list';
import * as migrate from './commands/migrate';
import * as outcomes from './commands/outcomes';
import * as recalibrate from './commands/recalibrate';
import * as replay from './commands/replay';
import * as retry from './commands/retry';
import * as review from './commands/review';
import * as run from './commands/run';
import * as serve from './commands/serve';
import * as show from './commands/show';
import * as signingKey from './commands/signing-key';
import * as submit from './commands/submit';
import * as topics from './commands/topics';
import * as train from './commands/train';
import * as verify from './commands/verify';

const GROUPS: Record<string, readonly { register(program: Command): void }[]> = {
  'Deliberate:': [run, inspect, diagnose, answer, retry],
  'Stream:': [serve, submit, deadLetter, deliveries],
  'Read and audit:': [list, show, replay, verify, fork, diff, exportCommand, review, erase, hold, accesses, archive],
  'Measure and train:': [outcomes, evalCommand, recalibrate, backtest, train],
  'Set up:': [check, corpus, graph, keys, signingKey, checkpoint, migrate, topics],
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
    commands.forEach((command) => command.register(program));
  }
  return program;
}
