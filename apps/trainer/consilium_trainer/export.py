"""ONNX files that onnxruntime-node 1.17 loads."""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

OPSET = 17


class Withholding(nn.Module):
    """Zeroes groups of columns inside the graph, so that one stay and a small mask stand for a batch of coalitions."""

    def __init__(self, expert: nn.Module, groups: list[int]) -> None:
        super().__init__()
        self.expert, self.groups = expert, torch.tensor(groups)

    def forward(self, features: Tensor, keep: Tensor) -> object:
        return self.expert(features * keep[:, None, self.groups])


def export_module(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    rows = {name: {0: f"{name}_rows"} for name in inputs} | {name: {0: "rows"} for name in outputs}
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the newer one writes a format that 1.17 refuses.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=rows,
            opset_version=OPSET,
            dynamo=False,
        )


def export_network(expert: nn.Module, example: Tensor, groups: list[int], path: Path) -> None:
    inputs = {"features": example, "keep": torch.ones(len(example), max(groups) + 1)}
    export_module(Withholding(expert, groups), inputs, ["logit", "embedding"], path)
