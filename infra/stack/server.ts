import { spawn, type SpawnOptions } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { run } from './host';

const START_LIMIT_MS = 600_000;
const STOP_LIMIT_MS = 60_000;

/** What was chosen when a stack was made. It is kept, so that a restarted server has the same address. */
export interface StackConfig {
  readonly password: string;
  readonly ports: Readonly<
    Record<'postgres' | 'kafka' | 'kafkaSecure' | 'kafkaController' | 'elasticsearch' | 'elasticsearchNodes', number>
  >;
  /** The ports of Kafka's brokers after the first. */
  readonly moreBrokers?: readonly number[];
}

export interface Launch {
  readonly program: string;
  /** Every process of the server must have the server's folder on its command line, or a parent that does. */
  readonly args: readonly string[];
  readonly options?: SpawnOptions;
}

/** Starts sooner and needs less memory, at some cost in peak speed. */
export const QUICK_JVM = ['-XX:TieredStopAtLevel=1', '-XX:-UsePerfData'];

/** A server in the background, in a process group of its own. It outlives the command that started it. */
export abstract class Server {
  constructor(
    protected readonly folder: string,
    protected readonly config: StackConfig,
  ) {}

  /** Installs the program and writes its files, where that has not been done. */
  protected abstract prepare(): Promise<Launch>;
  protected abstract answers(): Promise<boolean>;
  protected readonly stopSignal: NodeJS.Signals = 'SIGTERM';

  async start(): Promise<void> {
    if ((await this.runningGroup()) === undefined) this.launch(await this.prepare());
    const deadline = Date.now() + START_LIMIT_MS;
    while (!(await this.answers().catch(() => false))) {
      if (Date.now() > deadline || (await this.runningGroup()) === undefined) {
        const log = `${this.folder}.log`;
        throw new Error(`A server did not start. The end of ${log}:\n${readFileSync(log, 'utf8').slice(-3000)}`);
      }
      await sleep(500);
    }
  }

  async stop(signal = this.stopSignal): Promise<void> {
    const deadline = Date.now() + STOP_LIMIT_MS;
    let group = await this.runningGroup();
    if (group !== undefined) signalQuietly(signal === 'SIGKILL' ? -group : group, signal);
    while ((group = await this.runningGroup()) !== undefined) {
      if (Date.now() > deadline) signalQuietly(-group, 'SIGKILL');
      await sleep(200);
    }
    rmSync(`${this.folder}.pid`, { force: true });
  }

  /** Sends a signal that does not end it, such as SIGSTOP. */
  async signal(signal: NodeJS.Signals): Promise<void> {
    const group = await this.runningGroup();
    if (group !== undefined) signalQuietly(-group, signal);
  }

  private launch({ program, args, options }: Launch): void {
    const log = openSync(`${this.folder}.log`, 'a');
    const child = spawn(program, args, { cwd: this.folder, ...options, detached: true, stdio: ['ignore', log, log] });
    child.once('error', (error) => writeFileSync(`${this.folder}.log`, error.message, { flag: 'a' }));
    child.unref();
    closeSync(log);
    writeFileSync(`${this.folder}.pid`, String(child.pid));
  }

  /** After a reboot the recorded id may be a stranger's, so the command line must name this folder as well. */
  private async runningGroup(): Promise<number | undefined> {
    if (!existsSync(`${this.folder}.pid`)) return undefined;
    const group = Number(readFileSync(`${this.folder}.pid`, 'utf8'));
    const processes = (await run('ps', ['-A', '-ww', '-o', 'pgid=,args='])).split('\n');
    return processes.some((line) => parseInt(line) === group && line.includes(this.folder)) ? group : undefined;
  }
}

function signalQuietly(id: number, signal: NodeJS.Signals): void {
  try {
    process.kill(id, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
