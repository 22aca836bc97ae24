export interface Tensor {
  readonly dims: readonly number[];
  /** Bytes reach the model as float32. The pipe holds little, and a busy parent seldom comes to refill it. */
  readonly data: Float32Array | BigInt64Array | Uint8Array;
}

export type Tensors = Readonly<Record<string, Tensor>>;

export interface Call {
  readonly id: number;
  /** The path of an ONNX file. It is loaded on first use, and kept. */
  readonly model: string;
  readonly threads: number;
  readonly inputs: Tensors;
}

export type Reply = { readonly id: number } & ({ readonly outputs: Tensors } | { readonly error: string });
