// Version 1.17.0 ships no declarations of its own.
declare module 'onnxruntime-node' {
  export * from 'onnxruntime-common';
}
