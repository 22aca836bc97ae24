export type { Tensor, Tensors } from './messages';
export { OnnxProcess } from './onnx-process';
