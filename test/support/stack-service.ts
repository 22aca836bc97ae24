import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { eventually } from './stack';

/** A dozen processes that start at once on a busy machine take minutes. One that ends is noticed at once. */
const START_LIMIT_MS = 540_000;

/** A running `consilium serve`. */
export class Service {
  /** Its standard error: one JSON object a line. */
  log = '';
  readonly exited: Promise<number | null>;
  private output = '';
  private wasStopped = false;

  constructor(
    readonly name: string,
    private readonly child: ChildProcessWithoutNullStreams,
  ) {
    child.stdout.setEncoding('utf8').on('data', (text) => (this.output += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (this.log += text));
    this.exited = once(child, 'close').then(([status]) => status);
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  get hasCrashed(): boolean {
    return !this.isRunning && !this.wasStopped;
  }

  /** Empty until it listens. */
  get url(): string {
    return /http:\S+/.exec(this.output)?.[0] ?? '';
  }

  /** The port of a connection that it runs, such as `mllp`. */
  portOf(connection: string): number {
    return Number(new RegExp(`${connection} listens on \\S+:(\\d+)`).exec(this.output)?.[1]);
  }

  async probe(path: '/healthz' | '/readyz'): Promise<{ status: number; problems: string[] }> {
    const response = await fetch(this.url + path);
    return { status: response.status, problems: ((await response.json()) as any).problems };
  }

  async metrics(): Promise<string> {
    return (await fetch(`${this.url}/metrics`)).text();
  }

  listening(): Promise<this> {
    return this.until('listen', () => this.url !== '');
  }

  ready(): Promise<this> {
    return this.until('be ready', async () => (await this.probe('/readyz')).status === 200);
  }

  /** Unlike `stop`, this leaves an end to count as a crash. */
  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** Resolves with the exit status. */
  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.wasStopped ||= this.isRunning;
    this.child.kill(signal);
    return this.exited;
  }

  private async until(what: string, condition: () => boolean | Promise<boolean>): Promise<this> {
    const waited = eventually(`${this.name} to ${what}`, () => !this.isRunning || condition(), {
      limitMs: START_LIMIT_MS,
    });
    if (!(await waited.catch(() => false)) || !this.isRunning) {
      throw new Error(`${this.name} did not ${what}:\n${this.log.slice(-4000)}`);
    }
    return this;
  }
}
