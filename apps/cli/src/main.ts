import { CommanderError } from 'commander';
import { ConsiliumError, messageOf, NotFoundError, UsageError } from '#engine';
import { warn } from './output';
import { buildProgram } from './program';

const FAILED = 1;
const WRONG_CALL = 2;

function exitStatusFor(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_CALL;
  const isExpected =
    error instanceof ConsiliumError || typeof (error as NodeJS.ErrnoException | null)?.syscall === 'string';
  warn(`error: ${isExpected || !(error instanceof Error) ? messageOf(error) : error.stack}`);
  return error instanceof UsageError || error instanceof NotFoundError ? WRONG_CALL : FAILED;
}

function flushed(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write('', resolve));
}

async function main(): Promise<void> {
  // As after `consilium list | head`. The log is safe whenever the process ends.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') warn(`error: cannot write the results: ${error.message}`);
    process.exit(error.code === 'EPIPE' ? undefined : FAILED);
  });
  // Node would end with status 0 if a command came to wait for something that can no longer happen.
  process.once('beforeExit', () => {
    warn('error: the command stopped before it had finished');
    process.exit(FAILED);
  });
  try {
    await buildProgram().parseAsync();
  } catch (error) {
    process.exitCode = exitStatusFor(error);
  }
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  // An unread standard input, or a client's idle connection, must not keep a finished command alive.
  process.exit();
}

void main();
