"""The networks of two baselines, PAI (arXiv 2401.16796) and EMERGE (arXiv 2406.00036), with their authors' recipes."""

import copy
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from .export import export_module
from .job import Floats, read_job, read_tensor, report_progress
from .sequence_expert import average_precision

EPOCHS = 100
BATCH = 256
LEARNING_RATE = 1e-3
PROMPT_LEARNING_RATE = 1e-2


class Pai(nn.Module):
    """One learnt number for each column stands in every cell that was not measured."""

    def __init__(self, medians: Tensor, width: int = 32) -> None:
        super().__init__()
        self.prompt = nn.Parameter(medians.clone())
        self.gru = nn.GRU(len(medians), width, batch_first=True)
        self.head = nn.Linear(width, 1)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        _, last = self.gru(values * mask + self.prompt * (1 - mask))
        logit: Tensor = self.head(last[0])[:, 0]
        return logit


def carried_forward(values: Tensor, mask: Tensor) -> Tensor:
    """Each column's latest measured value, and 0 before its first."""
    measured_so_far = mask.cumsum(1)
    # A measurement's step is the number of steps at which fewer had been made.
    latest = (measured_so_far[:, None] < measured_so_far[:, :, None]).sum(2)
    return values.gather(1, latest)


class Emerge(nn.Module):
    """The record and the summary's embedding each query the other."""

    def __init__(self, columns: int, text_width: int, width: int = 128) -> None:
        super().__init__()
        self.gru = nn.GRU(columns, width, batch_first=True)
        self.project = nn.Linear(text_width, width)
        self.record_asks = nn.MultiheadAttention(width, 4)
        self.text_asks = nn.MultiheadAttention(width, 4)
        self.head = nn.Sequential(
            nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, width), nn.Dropout(0.25), nn.Linear(width, 1)
        )

    def forward(self, values: Tensor, mask: Tensor, text: Tensor) -> Tensor:
        _, record = self.gru(carried_forward(values, mask))
        summary = self.project(text)[None]
        answers = [self.record_asks(record, summary, summary)[0], self.text_asks(summary, record, record)[0]]
        logit: Tensor = self.head(torch.cat(answers, 2)[0])[:, 0]
        return logit


def area_under_roc(labels: Floats, scores: Floats) -> float:
    survivors, deaths = np.sort(scores[labels == 0]), scores[labels == 1]
    below = np.searchsorted(survivors, deaths, "left") + np.searchsorted(survivors, deaths, "right")
    return float(below.sum() / max(2 * len(survivors) * len(deaths), 1))


@dataclass(frozen=True)
class Part:
    inputs: list[Tensor]
    died: Tensor


@torch.no_grad()
def predict(network: nn.Module, inputs: list[Tensor]) -> Tensor:
    network.eval()
    batches = zip(*(torch.split(tensor, BATCH) for tensor in inputs), strict=True)
    return torch.cat([network(*batch) for batch in batches])


def fit(
    network: nn.Module, training: Part, validation: Part, score: Callable[[Floats, Floats], float], patience: int
) -> int:
    """Leaves the network as it was after its best epoch, and returns that epoch."""
    groups = [
        {"params": [parameter], "lr": PROMPT_LEARNING_RATE if name == "prompt" else LEARNING_RATE}
        for name, parameter in network.named_parameters()
    ]
    optimiser = torch.optim.AdamW(groups)
    best_score, best_epoch, best_state = -1.0, 0, network.state_dict()
    for epoch in range(1, EPOCHS + 1):
        network.train()
        for batch in torch.split(torch.randperm(len(training.died)), BATCH):
            logits = network(*(tensor[batch] for tensor in training.inputs))
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(logits, training.died[batch]).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
        report_progress(epoch, EPOCHS)
        scored = score(validation.died.numpy(), predict(network, validation.inputs).numpy())
        if scored > best_score:
            best_score, best_epoch, best_state = scored, epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= patience:
            break
    network.load_state_dict(best_state)
    return best_epoch


def fit_baseline(folder: Path) -> None:
    """The rows are the training stays, then those for validation, then any that are only scored."""
    torch.set_num_threads(1)
    job = read_job(folder)
    torch.manual_seed(job["seed"])
    is_pai = job["approach"] == "pai"
    names = ["values", "mask"] if is_pai else ["values", "mask", "text"]
    *inputs, died = (torch.tensor(np.array(read_tensor(folder, job, name))) for name in [*names, "died"])
    held_from, test_from = job["training"], job["training"] + job["validation"]
    training, validation = (
        Part([tensor[rows] for tensor in inputs], died[rows])
        for rows in (slice(held_from), slice(held_from, test_from))
    )
    network: nn.Module
    if is_pai:
        network = Pai(torch.tensor(job["medians"], dtype=torch.float32))
        epoch = fit(network, training, validation, area_under_roc, patience=EPOCHS)
    else:
        network = Emerge(inputs[0].shape[2], inputs[2].shape[1])
        epoch = fit(network, training, validation, average_precision, patience=10)
    example = {name: tensor[:1] for name, tensor in zip(names, inputs, strict=True)}
    export_module(network, example, ["logit"], folder / "network.onnx")
    risks = predict(network, [tensor[held_from:] for tensor in inputs]).sigmoid()
    (folder / "result.json").write_text(json.dumps({"epoch": epoch, "risks": risks.tolist()}), encoding="utf-8")
