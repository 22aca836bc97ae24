// The child process of `OnnxProcess`.
import { constants, getPriority, setPriority } from 'node:os';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import type { Call, Reply, Tensors } from './messages';

const NICENESS = 5;

const sessions = new Map<string, InferenceSession>();

async function sessionFor({ model, threads }: Call): Promise<InferenceSession> {
  const session =
    sessions.get(model) ??
    (await InferenceSession.create(model, { intraOpNumThreads: threads, interOpNumThreads: 1, logSeverityLevel: 3 }));
  sessions.set(model, session);
  return session;
}

async function run(call: Call): Promise<Tensors> {
  const session = await sessionFor(call);
  const feeds = session.inputNames.map((name): [string, Tensor] => {
    const input = call.inputs[name];
    if (!input) throw new Error(`the model needs an input named ${name}`);
    // A typed array arrives as a view into the message's buffer, and onnxruntime ignores a view's offset.
    return [name, new Tensor(input.data instanceof Float32Array ? 'float32' : 'int64', input.data.slice(), input.dims)];
  });
  const outputs = Object.entries(await session.run(Object.fromEntries(feeds)));
  return Object.fromEntries(outputs.map(([name, { dims, data }]) => [name, { dims, data }])) as Tensors;
}

function answer(call: Call): Promise<Reply> {
  return run(call).then(
    (outputs) => ({ id: call.id, outputs }),
    (error: unknown) => ({ id: call.id, error: error instanceof Error ? error.message : String(error) }),
  );
}

let queue = Promise.resolve();
process.on('message', (calls: Call[]) => {
  queue = queue.then(async () => {
    const replies: Reply[] = [];
    for (const call of calls) replies.push(await answer(call));
    process.send?.(replies, () => undefined);
  });
});

// The parent has one thread for the log and every request. On a full machine it goes first, and so keeps this one fed.
setPriority(Math.min(constants.priority.PRIORITY_LOW, getPriority() + NICENESS));

// Ctrl-C and service managers signal the whole process group. The parent drains first, and its exit ends this one.
process.on('SIGINT', () => undefined);
process.on('SIGTERM', () => undefined);
process.on('disconnect', () => process.exit(0));
