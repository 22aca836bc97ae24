"""The three sequence experts. Each maps (stays, steps, columns) to one embedding a stay.

Sequences end at the last step, and recurrence runs along time alone: stays never mix.
"""

import torch
from torch import Tensor, nn


class Gate(nn.Module):
    """AdaCare's recalibration: scales each feature by a weight learned from the whole step."""

    def __init__(self, width: int) -> None:
        super().__init__()
        narrow = max(1, width // 4)
        self.weigh = nn.Sequential(nn.Linear(width, narrow), nn.ReLU(), nn.Linear(narrow, width), nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        weights: Tensor = self.weigh(x)
        return x * weights


def delayed(x: Tensor, steps: int) -> Tensor:
    return torch.cat([0 * x[:, :steps], x[:, :-steps]], 1)


class AdaCare(nn.Module):
    """Ma and others, AAAI 2020: dilated causal convolutions and gates before a GRU."""

    DILATIONS = (1, 3, 5)

    def __init__(self, columns: int, filters: int, embedding: int, dropout: float) -> None:
        super().__init__()
        # Each convolution has two taps. As matrix products they run several times faster than as Conv1d.
        self.present_taps = nn.Linear(columns, 3 * filters)
        self.past_taps = nn.ModuleList(nn.Linear(columns, filters, bias=False) for _ in self.DILATIONS)
        self.convolved_gate = Gate(3 * filters)
        self.input_gate = Gate(columns)
        self.gru = nn.GRU(3 * filters + columns, embedding, batch_first=True)
        self.dropout = nn.Dropout(dropout)

    def states(self, x: Tensor) -> Tensor:
        """The embedding after each step."""
        past = [delayed(tap(x), dilation) for tap, dilation in zip(self.past_taps, self.DILATIONS, strict=True)]
        convolved = (self.present_taps(x) + torch.cat(past, 2)).relu()
        states: Tensor = self.gru(torch.cat([self.convolved_gate(convolved), self.input_gate(x)], 2))[0]
        return states

    def forward(self, x: Tensor) -> Tensor:
        embedding: Tensor = self.dropout(self.states(x)[:, -1])
        return embedding


class MultiChannelGru(nn.Module):
    """One small GRU for each channel, all advanced by one batched product a step."""

    def __init__(self, columns: int, profile_width: int, channels: int, units: int, embedding: int) -> None:
        super().__init__()
        self.profile_width, self.units = profile_width, units
        self.profile = nn.Linear(profile_width, embedding)
        self.mix = nn.Linear(columns - profile_width, channels)

        def uniform(inputs: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(channels, 3 * units, inputs).uniform_(-(units**-0.5), units**-0.5))

        self.input_weight, self.input_bias = uniform(1), uniform(1)
        self.state_weight, self.state_bias = uniform(units), uniform(1)
        self.project = nn.Linear(embedding + channels * units, embedding)

    def forward(self, x: Tensor) -> Tensor:
        # Steps, channels, 1, stays. With the stays innermost, onnxruntime's loops are long and fast.
        steps = self.mix(x[:, :, self.profile_width :]).permute(1, 2, 0).unsqueeze(2)
        state = torch.zeros_like(steps[0]).repeat(1, self.units, 1)
        for step in steps.unbind():
            reset_in, update_in, new_in = torch.split(step * self.input_weight + self.input_bias, self.units, 1)
            reset_own, update_own, new_own = torch.split(self.state_weight @ state + self.state_bias, self.units, 1)
            new = torch.tanh(new_in + torch.sigmoid(reset_in + reset_own) * new_own)
            state = new + torch.sigmoid(update_in + update_own) * (state - new)
        profile = self.profile(x[:, -1, : self.profile_width])
        embedding: Tensor = self.project(torch.cat([profile, state.flatten(0, 1).T], 1))
        return embedding


class Retain(nn.Module):
    """Choi and others, NeurIPS 2016: attention over steps and over columns, computed backwards in time."""

    def __init__(self, columns: int, profile_width: int, units: int, embedding: int) -> None:
        super().__init__()
        self.in_stay_column = profile_width
        self.step_gru, self.step_attention = nn.GRU(columns, units, batch_first=True), nn.Linear(units, 1)
        self.column_gru, self.column_attention = nn.GRU(columns, units, batch_first=True), nn.Linear(units, columns)
        self.project = nn.Linear(columns, embedding)

    def forward(self, x: Tensor) -> Tensor:
        backwards = x.flip(1)
        before_admission = backwards[:, :, self.in_stay_column, None] == 0
        alpha = self.step_attention(self.step_gru(backwards)[0]).masked_fill(before_admission, -1e4).softmax(1)
        beta = self.column_attention(self.column_gru(backwards)[0]).tanh()
        embedding: Tensor = self.project((alpha * beta * backwards).sum(1))
        return embedding
