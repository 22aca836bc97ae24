import { OnnxProcess, type Tensors } from '#onnx';

/** Spreads calls over child processes. A further one starts only when all before it are busy. */
export class OnnxPool {
  private readonly processes: OnnxProcess[];

  constructor(readonly size: number) {
    this.processes = Array.from({ length: size }, () => new OnnxProcess());
  }

  run(model: string, inputs: Tensors): Promise<Tensors> {
    return this.processes.reduce((best, other) => (other.load < best.load ? other : best)).run(model, inputs);
  }

  close(): void {
    for (const child of this.processes) child.close();
  }
}
