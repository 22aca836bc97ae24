// The child process of `OnnxProcess`.
import { InferenceSession, Tensor } from 'onnxruntime-node';
import type { Call, Reply, Tensors } from './messages';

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
    const data = input.data instanceof BigInt64Array ? input.data.slice() : new Float32Array(input.data);
    return [name, new Tensor(data, input.dims)];
  });
  const outputs = Object.entries(await session.run(Object.fromEntries(feeds)));
  return Object.fromEntries(outputs.map(([name, { dims, data }]) => [name, { dims, data }])) as Tensors;
}

let queue = Promise.resolve();
process.on('message', (call: Call) => {
  queue = queue.then(async () => {
    const reply: Reply = await run(call).then(
      (outputs) => ({ id: call.id, outputs }),
      (error: unknown) => ({ id: call.id, error: error instanceof Error ? error.message : String(error) }),
    );
    process.send?.(reply, () => undefined);
  });
});

// Ctrl-C and service managers signal the whole process group. The parent drains first, and its exit ends this one.
process.on('SIGINT', () => undefined);
process.on('SIGTERM', () => undefined);
process.on('disconnect', () => process.exit(0));
