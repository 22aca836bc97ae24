"""Fits models to the finished tensors that `consilium train` writes, and exports them to ONNX."""
