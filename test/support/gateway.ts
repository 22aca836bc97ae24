import { once } from 'node:events';
import { request, type IncomingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from './cli';

export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  readonly json: any;
}

export interface CallOptions {
  readonly method?: string;
  /** Text and bytes go as they are, and anything else as JSON. */
  readonly body?: unknown;
  readonly key?: string;
  readonly headers?: Record<string, string>;
}

/** Unlike fetch, it can set Host, and never parses a path. */
export async function call(
  url: string,
  path: string,
  { method, body, key, headers }: CallOptions = {},
): Promise<Answer> {
  const sent = request(url, {
    path,
    method: method ?? (body === undefined ? 'GET' : 'POST'),
    headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
  });
  sent.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  const [response] = await once(sent, 'response');
  const text = Buffer.concat(await response.toArray()).toString();
  const isJson = /json/.test(response.headers['content-type'] ?? '');
  return { status: response.statusCode, headers: response.headers, text, json: isJson ? JSON.parse(text) : undefined };
}

/** Polls until `probe` gives something. The test's own time limit is the deadline. */
export async function until<Value>(probe: () => Value | Promise<Value>): Promise<NonNullable<Value>> {
  for (const deadline = Date.now() + 100_000; Date.now() < deadline; await sleep(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Never came true: ${String(probe)}`);
}

export interface Served {
  readonly url: string;
  /** What it has logged so far. */
  stderr(): string;
  stop(): Promise<number | null>;
}

/** Starts `consilium serve` on a free port, or on the one in `args`. */
export async function serve(cli: Workspace, args: readonly string[] = ['--port', '0']): Promise<Served> {
  const child = cli.spawn(['serve', ...args]);
  const closed = once(child, 'close');
  let [stdout, stderr] = ['', ''];
  child.stdout.on('data', (text) => (stdout += text));
  child.stderr.on('data', (text) => (stderr += text));
  const url = await until(() => {
    if (child.exitCode !== null) throw new Error(`serve ended: ${stderr}`);
    return /(http\S+)\n/.exec(stdout)?.[1];
  });
  return { url, stderr: () => stderr, stop: async () => (child.kill('SIGTERM'), (await closed)[0]) };
}
