import pino, { type DestinationStream, type LevelWithSilent, type Logger } from 'pino';
import { printable } from '#engine';

export type { Logger };

export interface LoggerOptions {
  readonly level: LevelWithSilent;
  /** `plain` prints the message alone, for a person at a terminal. */
  readonly format: 'json' | 'plain';
  readonly write?: (line: string) => void;
}

/** Fields that could name a patient or hold a secret. Callers leave them out; this is the second line of defence. */
const NEVER_LOGGED = ['caseId', 'patientId', 'encounterId', 'subject', 'apiKey', 'password', 'authorization'];

/**
 * An error's kind and where it was thrown. Its message and other fields may quote a case: a failed
 * query carries its parameters, and a parser quotes its input.
 */
function describeError(error: unknown): object {
  const { name, code, stack } = Object(error) as Partial<NodeJS.ErrnoException>;
  const frames = stack?.split('\n').filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line));
  return { type: name ?? typeof error, code, stack: frames?.map((frame) => frame.trim()) };
}

/** Logs go to standard error, since standard output is for results. */
export function createLogger({
  level,
  format,
  write = (line) => void process.stderr.write(line),
}: LoggerOptions): Logger {
  const destination: DestinationStream = {
    write:
      format === 'json' ? write : (line) => write(`${printable((JSON.parse(line) as { msg?: string }).msg ?? '')}\n`),
  };
  return pino(
    {
      level,
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError, error: describeError },
      hooks: {
        // Given no message, pino would take the error's.
        logMethod(args, log) {
          if (typeof args[0] === 'object' && args[1] === undefined) log.call(this, args[0], 'Unexpected error');
          else log.apply(this, args);
        },
      },
      redact: { paths: NEVER_LOGGED.flatMap((field) => [field, `*.${field}`]), remove: true },
    },
    destination,
  );
}
