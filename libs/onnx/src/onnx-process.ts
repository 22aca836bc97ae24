import { type ChildProcess, fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Call, Reply, Tensors } from './messages';

interface Waiter {
  resolve(outputs: Tensors): void;
  reject(error: Error): void;
}

class ProcessEndedError extends Error {}

/** A child process can only run built code, even when its parent runs from source. */
function builtHost(): string {
  let root = __dirname;
  while (!existsSync(join(root, 'package.json')) && root !== dirname(root)) root = dirname(root);
  return join(root, 'dist', 'libs', 'onnx', 'src', 'host.js');
}

/**
 * Runs ONNX models in a child process, one call after another. onnxruntime-node blocks the thread
 * that calls it, which would stall Kafka's heartbeats and every HTTP request.
 */
export class OnnxProcess {
  private child?: ChildProcess;
  private readonly waiters = new Map<number, Waiter>();
  private lastId = 0;
  private closed = false;

  constructor(private readonly threads = 1) {}

  /** Calls waiting or running. */
  get load(): number {
    return this.waiters.size;
  }

  /** Inputs that the model does not declare are ignored. A process that dies is replaced once for each call. */
  async run(model: string, inputs: Tensors): Promise<Tensors> {
    try {
      return await this.call(model, inputs);
    } catch (error) {
      if (!(error instanceof ProcessEndedError)) throw error;
      return this.call(model, inputs);
    }
  }

  close(): void {
    this.closed = true;
    this.child?.kill('SIGKILL');
  }

  private call(model: string, inputs: Tensors): Promise<Tensors> {
    if (this.closed) return Promise.reject(new Error('the ONNX process was closed'));
    const child = (this.child ??= this.start());
    const call: Call = { id: ++this.lastId, model, threads: this.threads, inputs };
    return new Promise((resolve, reject) => {
      this.waiters.set(call.id, { resolve, reject });
      this.holdWhileBusy(child);
      // A failed send means that the process has ended, which its exit reports.
      child.send(call, () => undefined);
    });
  }

  private start(): ChildProcess {
    const child = fork(builtHost(), {
      serialization: 'advanced',
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      env: { ...process.env, ORT_DISABLE_TELEMETRY: '1' },
    });
    child.on('message', (reply: Reply) => {
      const waiter = this.waiters.get(reply.id);
      this.waiters.delete(reply.id);
      this.holdWhileBusy(child);
      if ('error' in reply) waiter?.reject(new Error(reply.error));
      else waiter?.resolve(reply.outputs);
    });
    const ended = (cause: string): void => {
      if (this.child !== child) return;
      this.child = undefined;
      for (const waiter of this.waiters.values()) waiter.reject(new ProcessEndedError(`the ONNX process ${cause}`));
      this.waiters.clear();
    };
    child.on('error', (error) => ended(`failed: ${error.message}`));
    child.on('exit', (status, signal) => ended(`ended with ${signal ?? `status ${status}`}`));
    return child;
  }

  /** An idle child must not keep its parent alive. */
  private holdWhileBusy(child: ChildProcess): void {
    for (const handle of [child, child.channel]) {
      if (this.waiters.size > 0) handle?.ref();
      else handle?.unref();
    }
  }
}
