"""Self-supervision: from its state at each step, a network forecasts the rest of the stay.

A stay has one outcome and hundreds of later values, so this teaches far more of how patients change.
"""

import torch
from torch import Tensor, nn

# Against the loss for the outcome.
LOSS_SCALE = 1.5


class Forecaster(nn.Module):
    """Serves training alone, and is not exported."""

    column_weights: Tensor

    def __init__(self, embedding: int, profile_width: int, last_steps: Tensor, outcomes: Tensor) -> None:
        super().__init__()
        self.in_stay_column = profile_width
        self.forecast = nn.Linear(embedding, 2 * last_steps.shape[1])
        # A column is the more worth forecasting, the more it goes with the outcome.
        link = ((outcomes - outcomes.mean()) @ last_steps).abs()
        weights = link + 0.1 * link.mean() + 1e-9
        self.register_buffer("column_weights", (LOSS_SCALE * weights / weights.sum()).repeat(2))

    def loss(self, states: Tensor, sequences: Tensor) -> Tensor:
        """The squared error for the next step and for the mean of all later steps, over the steps within the stay."""
        later = sequences[:, 1:]
        remaining = torch.arange(later.shape[1], 0, -1, device=later.device)[:, None]
        targets = torch.cat([later, later.flip(1).cumsum(1).flip(1) / remaining], 2)
        errors = (self.forecast(states[:, :-1]) - targets).square() @ self.column_weights
        in_stay = sequences[:, :-1, self.in_stay_column]
        loss: Tensor = (errors * in_stay).sum() / in_stay.sum().clamp(min=1)
        return loss
