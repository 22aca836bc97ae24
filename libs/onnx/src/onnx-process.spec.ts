import { join } from 'node:path';
import { tinyReranker } from '#test/knowledge-models';
import { OnnxProcess } from './onnx-process';

describe('OnnxProcess', () => {
  const model = join(tinyReranker(), 'onnx', 'model.onnx');
  const inputs = { input_ids: { dims: [1, 3], data: BigInt64Array.of(8n, 1n, 8n) } };
  const onnx = new OnnxProcess();
  afterAll(() => onnx.close());

  it('finishes a call whose process is killed', async () => {
    const outputs = onnx.run(model, inputs);
    (onnx as any).child.kill('SIGKILL');
    expect([...(await outputs).logits!.data]).toEqual([2]);
  });

  it('fails a bad call alone', async () => {
    const [bad, good] = await Promise.allSettled([onnx.run(model, {}), onnx.run(model, inputs)]);
    expect(bad).toMatchObject({ reason: { message: 'the model needs an input named input_ids' } });
    expect(good.status).toBe('fulfilled');
  });
});
