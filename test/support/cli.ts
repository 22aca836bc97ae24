import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanEnvironment, prepareDataFolder, scratchFolder } from './data-folder';
import { projectRoot } from './project-root';

export interface RunOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | Uint8Array;
}

export interface Finished {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Standard output, read as JSON Lines. */
  readonly lines: any[];
}

export interface Workspace {
  /** The working folder of each command. */
  readonly dir: string;
  readonly dataDir: string;
  readonly env: NodeJS.ProcessEnv;
  run(args: readonly string[], options?: RunOptions): Promise<Finished>;
  spawn(args: readonly string[], options?: RunOptions): ChildProcessWithoutNullStreams;
  /** Writes a file in the working folder, as JSON unless it is text, and returns its name. */
  write(name: string, content: unknown): string;
}

/** Keeps a test off the network, and spares it the text encoder's start. */
export const WITHOUT_ENCODER = { CONSILIUM_KNOWLEDGE_ENCODER: 'none', CONSILIUM_KNOWLEDGE_REPORT_ENCODER: 'none' };

/** A command ends too soon to win back early optimising, so it gets jest's delay, and none for WebAssembly. */
const optimising = [...process.execArgv.filter((flag) => flag.startsWith('--interrupt-budget')), '--liftoff-only'];

/** Only `npm test` has a run's folder, so a benchmark starts a command as a user does. */
export const NODE_FLAGS = process.env.TEST_RUN_FOLDER
  ? [...optimising, '--require', join(projectRoot, 'dist/test/support/code-cache.js')]
  : [];

export async function finished(child: ChildProcessWithoutNullStreams): Promise<Finished> {
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  const [status] = (await once(child, 'close')) as [number | null];
  const result = { status, stdout, stderr };
  const lines = (): unknown[] =>
    stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line) as unknown);
  return Object.defineProperty(result, 'lines', { get: lines }) as Finished;
}

/** Drives the built command line in a scratch folder of its own. */
export async function workspace(baseEnv: NodeJS.ProcessEnv = {}): Promise<Workspace> {
  const dir = scratchFolder();
  const dataDir = join(dir, '.consilium');
  if (!baseEnv.CONSILIUM_DATABASE_URL) await prepareDataFolder(dataDir);
  const env = { ...cleanEnvironment(), CONSILIUM_DATA_DIR: dataDir, ...baseEnv };
  const start: Workspace['spawn'] = (args, options) =>
    spawn(process.execPath, [...NODE_FLAGS, join(projectRoot, 'bin/consilium.js'), ...args], {
      cwd: dir,
      env: { ...env, ...options?.env },
    });
  return {
    dir,
    dataDir,
    env,
    spawn: start,
    run(args, options) {
      const child = start(args, options);
      child.stdin.on('error', () => undefined).end(options?.input);
      return finished(child);
    },
    write(name, content) {
      writeFileSync(join(dir, name), typeof content === 'string' ? content : JSON.stringify(content));
      return name;
    },
  };
}
