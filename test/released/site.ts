import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { finished, NODE_FLAGS, type Finished } from '#test/cli';
import { cleanEnvironment, scratchFolder } from '#test/data-folder';
import { Service } from './service';

interface RunOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
  /** Any other exit status is an error. */
  readonly statuses?: readonly number[];
}

/** A working folder in which the command line of some build runs, as a user would run it. */
export class Site {
  constructor(
    private readonly buildFolder: string,
    readonly env: NodeJS.ProcessEnv = {},
    readonly dir: string = scratchFolder(),
  ) {}

  async run(args: readonly string[], { env, input, statuses = [0] }: RunOptions = {}): Promise<Finished> {
    const child = this.spawn(args, env);
    child.stdin.on('error', () => undefined).end(input);
    const outcome = await finished(child);
    if (statuses.includes(outcome.status ?? NaN)) return outcome;
    throw new Error(`consilium ${args.slice(0, 8).join(' ')} ended with ${outcome.status}: ${outcome.stderr}`);
  }

  serve(env: NodeJS.ProcessEnv = {}): Promise<Service> {
    return Service.listening(this.spawn(['serve', '--port', '0'], env));
  }

  /** Writes a file in the working folder, as JSON unless it is text, and returns its name. */
  write(name: string, content: unknown): string {
    writeFileSync(join(this.dir, name), typeof content === 'string' ? content : JSON.stringify(content));
    return name;
  }

  private spawn(args: readonly string[], env: NodeJS.ProcessEnv = {}): ChildProcessWithoutNullStreams {
    return spawn(process.execPath, [...NODE_FLAGS, join(this.buildFolder, 'bin/consilium.js'), ...args], {
      cwd: this.dir,
      env: { ...cleanEnvironment(), ...this.env, ...env },
    });
  }
}
