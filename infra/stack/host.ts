import { execFile, type ExecFileOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { chownSync, mkdirSync, readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';

const tree = resolve(__dirname, '..', '..');
export const checkout = basename(tree) === 'dist' ? dirname(tree) : tree;

export const isRoot = process.getuid?.() === 0;

/** PostgreSQL and Elasticsearch refuse to run as root, so root lends them to `nobody`. */
export const unprivileged = isRoot ? { uid: 65534, gid: 65534 } : {};

/** Holds programs and data. Root's home is closed to `nobody`, and so may the checkout be. */
export const stackHome = resolve(
  process.env.STACK_HOME ?? (isRoot ? '/var/cache/consilium-stack' : join(homedir(), '.cache', 'consilium-stack')),
);

export function handToServerUser(folder: string): void {
  mkdirSync(folder, { recursive: true });
  if (unprivileged.uid === undefined) return;
  for (const entry of ['', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })]) {
    chownSync(join(folder, entry), unprivileged.uid, unprivileged.gid);
  }
}

/** Runs a program to its end, and returns what it printed. A failure shows the end of that. */
export async function run(program: string, args: readonly string[], options: ExecFileOptions = {}): Promise<string> {
  try {
    const output = await promisify(execFile)(program, args, { maxBuffer: 1 << 26, ...options, encoding: 'utf8' });
    return output.stdout + output.stderr;
  } catch (error) {
    const { stdout = '', stderr = '', code } = error as { stdout?: string; stderr?: string; code?: unknown };
    throw new Error(`${basename(program)} failed (${String(code)}): ${(stdout + stderr).slice(-2000)}`);
  }
}

/** Chosen below the range of outgoing connections, so that the port is still free when its server restarts. */
export async function freePort(taken: readonly number[] = []): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    const free = await new Promise<boolean>((done) => {
      const probe = createServer().once('error', () => done(false));
      probe.listen(port, '127.0.0.1', () => probe.close(() => done(true)));
    });
    if (free && !taken.includes(port)) return port;
  }
}

export function isListening(port: number): Promise<boolean> {
  return new Promise((done) => {
    const socket = connect(port, '127.0.0.1', () => {
      socket.destroy();
      done(true);
    }).once('error', () => done(false));
  });
}
