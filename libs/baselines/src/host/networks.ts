import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WINDOW_HOURS } from '#ehr/pure';
import { Memo } from '#engine';
import { OnnxProcess } from '#onnx';
import { defineResource, type Host } from '#platform';
import { hourlySteps, type NetworkRequest, type NetworkResult } from '../rules';
import { embed } from './embedding';

/** Runs the networks of PAI and EMERGE. */
class Networks {
  private readonly onnx = new OnnxProcess();
  private readonly files = new Memo<string>(100);

  /** ONNX loads files, so pinned weights are written to `scratch`. */
  constructor(
    private readonly host: Host,
    private readonly scratch: string,
  ) {}

  async predict({ summary, attachment }: NetworkRequest, weights: string): Promise<NetworkResult> {
    const { stay, network, encoder } = attachment;
    const file = await this.files.get(network.digest, async () => {
      const path = join(this.scratch, `${network.digest}.onnx`);
      await writeFile(path, weights, 'base64');
      return path;
    });
    const { values, mask } = hourlySteps(stay, network.scales);
    const dims = [1, WINDOW_HOURS, network.scales.length];
    const text = summary === undefined ? undefined : await embed(this.host, encoder!, summary);
    const { logit } = await this.onnx.run(file, {
      values: { dims, data: values },
      mask: { dims, data: mask },
      ...(text && { text: { dims: [1, text.length], data: text } }),
    });
    return { risk: Number((1 / (1 + Math.exp(-Number(logit!.data[0])))).toFixed(6)) };
  }

  async close(): Promise<void> {
    this.onnx.close();
    await rm(this.scratch, { recursive: true, force: true });
  }
}

export const networks = defineResource({
  open: async (host) => new Networks(host, await mkdtemp(join(tmpdir(), 'consilium-networks-'))),
  close: (opened) => opened.close(),
});
