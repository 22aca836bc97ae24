import numpy as np
import torch

from consilium_trainer import baselines
from consilium_trainer.baselines import Emerge, Pai, Part, area_under_roc, carried_forward, fit, predict


def test_values_are_carried_forward_and_never_back():
    values = torch.tensor([[0.0, 2, 0, -1, 0], [3, 0, 0, 0, 0], [0, 0, 0, 0, 0]]).T[None]
    filled = carried_forward(values, (values != 0).float())
    assert filled[0].T.tolist() == [[0, 2, 2, -1, -1], [3, 3, 3, 3, 3], [0, 0, 0, 0, 0]]


def test_a_tie_counts_half():
    assert area_under_roc(np.array([0, 0, 1, 1]), np.array([0.1, 0.5, 0.5, 0.9])) == 0.875


def held_out_auroc(network, inputs, died):
    training, validation, test = (
        Part([tensor[rows] for tensor in inputs], died[rows]) for rows in torch.arange(600).split([400, 100, 100])
    )
    fit(network, training, validation, area_under_roc, patience=10)
    return area_under_roc(test.died.numpy(), predict(network, test.inputs).numpy())


def test_pai_learns_from_what_was_not_measured(monkeypatch):
    monkeypatch.setattr(baselines, "EPOCHS", 20)
    torch.manual_seed(0)
    died = (torch.arange(600) % 2).float()
    mask = torch.bernoulli((0.2 + 0.6 * died)[:, None, None].expand(-1, 6, 2))
    network = Pai(torch.zeros(2))
    # Every measured value is the median, so filling in the median would leave nothing to learn.
    assert held_out_auroc(network, [torch.zeros(600, 6, 2), mask], died) > 0.9
    assert network.prompt.abs().min() > 0


def test_emerge_learns_from_the_record_and_the_summary(monkeypatch):
    monkeypatch.setattr(baselines, "EPOCHS", 15)
    torch.manual_seed(0)
    values, text = torch.randn(600, 3, 2), torch.randn(600, 4)
    # Either source alone gives about 0.83.
    died = (values[:, -1, 0] + text[:, 0] > 0).float()
    assert held_out_auroc(Emerge(2, 4), [values, torch.ones_like(values), text], died) > 0.95
