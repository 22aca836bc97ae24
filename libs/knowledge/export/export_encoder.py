# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["torch==2.11.0", "transformers==4.57.6", "onnx==1.23.1", "onnxruntime==1.30.0"]
# ///
"""Export a BERT-like encoder or cross-encoder to the ONNX dialect that onnxruntime-node 1.17 reads."""

import argparse
import os
import shutil
import sys
import warnings
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import torch
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import cached_file

OPSET = 17  # Written with IR version 8.
TOLERANCE = 1e-3
# These say how a sentence-transformers model pools its output.
RECIPE_FILES = [
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
]


class Exportable(torch.nn.Module):
    """Takes its inputs by position and gives one output, as the exporter wants."""

    def __init__(self, model: torch.nn.Module, inputs: list[str], output: str) -> None:
        super().__init__()
        self.model, self.inputs, self.output = model, inputs, output

    def forward(self, *tensors: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(self.inputs, tensors, strict=True)))[self.output]


def copy_recipe(model: str, folder: Path) -> None:
    for name in RECIPE_FILES:
        target = folder / name
        target.parent.mkdir(exist_ok=True)
        try:
            found = cached_file(model, name)
        except OSError:
            found = None
        if found and Path(found).resolve() != target.resolve():
            shutil.copyfile(found, target)


def export(model: str, folder: Path) -> float:
    """Write the model's files, and return how far ONNX lies from PyTorch on a text of another length."""
    architectures = AutoConfig.from_pretrained(model).architectures or []
    reranks = any(name.endswith("ForSequenceClassification") for name in architectures)
    loader, output = (AutoModelForSequenceClassification, "logits") if reranks else (AutoModel, "last_hidden_state")
    tokenizer = AutoTokenizer.from_pretrained(model)
    traced = tokenizer("A short text.", "Its pair.", return_tensors="pt")
    names = list(traced)
    network = Exportable(loader.from_pretrained(model, attn_implementation="eager").float(), names, output).eval()

    draft = folder / "onnx" / "model.onnx.partial"
    draft.parent.mkdir(parents=True, exist_ok=True)
    axes = {name: {0: "batch", 1: "tokens"} for name in names}
    axes[output] = {0: "batch"} if reranks else {0: "batch", 1: "tokens"}
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            tuple(traced.values()),
            str(draft),
            input_names=names,
            output_names=[output],
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
        probe = tokenizer("Septic shock", "Lactate stayed above 4 mmol/L despite fluids.", return_tensors="pt")
        expected = network(*probe.values()).numpy()

    session = onnxruntime.InferenceSession(str(draft), providers=["CPUExecutionProvider"])
    (actual,) = session.run(None, {given.name: probe[given.name].numpy() for given in session.get_inputs()})
    difference = float(np.abs(actual - expected).max())
    if not difference <= TOLERANCE:
        draft.unlink()
        sys.exit(f"{model}: the export differs from PyTorch by {difference:.2g}, so it was not kept")
    tokenizer.save_pretrained(folder)
    copy_recipe(model, folder)
    draft.replace(draft.with_suffix(""))
    return difference


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a Hugging Face id or a folder")
    parser.add_argument("folder", type=Path, help="where to write")
    arguments = parser.parse_args()
    try:
        gap = export(arguments.model, arguments.folder)
    except OSError as error:
        sys.exit(f"{arguments.model} cannot be loaded: {error}")
    print(f"{arguments.model}: ONNX is within {gap:.1g} of PyTorch", file=sys.stderr)
