"""The three sequence experts. Each maps (stays, steps, columns) to one embedding a stay.

Sequences end at the last step, and recurrence runs along time alone: stays never mix.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Gate(nn.Module):
    """AdaCare's recalibration: scales each feature by a weight learned from the whole step."""

    def __init__(self, width: int) -> None:
        super().__init__()
        narrow = max(1, width // 4)
        self.weigh = nn.Sequential(nn.Linear(width, narrow), nn.ReLU(), nn.Linear(narrow, width), nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        weights: Tensor = self.weigh(x)
        return x * weights


class AdaCare(nn.Module):
    """Ma and others, AAAI 2020: dilated causal convolutions and gates before a GRU."""

    DILATIONS = (1, 3, 5)

    def __init__(self, columns: int, filters: int, embedding: int, dropout: float) -> None:
        super().__init__()
        convolutions = [nn.Conv1d(columns, filters, 2, dilation=dilation) for dilation in self.DILATIONS]
        for convolution in convolutions:
            nn.init.xavier_uniform_(convolution.weight)
        self.convolutions = nn.ModuleList(convolutions)
        self.convolved_gate = Gate(3 * filters)
        self.input_gate = Gate(columns)
        self.gru = nn.GRU(3 * filters + columns, embedding, batch_first=True)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor) -> Tensor:
        by_column = x.transpose(1, 2)
        scales = [
            convolution(functional.pad(by_column, (dilation, 0)))
            for convolution, dilation in zip(self.convolutions, self.DILATIONS, strict=True)
        ]
        convolved = torch.cat(scales, 1).relu().transpose(1, 2)
        _, last = self.gru(torch.cat([self.convolved_gate(convolved), self.input_gate(x)], 2))
        embedding: Tensor = self.dropout(last[0])
        return embedding


class MultiChannelGru(nn.Module):
    """One small GRU for each channel, all advanced by one batched product a step."""

    def __init__(self, columns: int, profile_width: int, channels: int, units: int, embedding: int) -> None:
        super().__init__()
        self.profile_width, self.units = profile_width, units
        self.profile = nn.Linear(profile_width, embedding)
        self.mix = nn.Linear(columns - profile_width, channels)

        def uniform(rows: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(channels, rows, 3 * units).uniform_(-(units**-0.5), units**-0.5))

        self.input_weight, self.input_bias = uniform(1), uniform(1)
        self.state_weight, self.state_bias = uniform(units), uniform(1)
        self.project = nn.Linear(embedding + channels * units, embedding)

    def forward(self, x: Tensor) -> Tensor:
        steps = self.mix(x[:, :, self.profile_width :]).permute(1, 2, 0).unsqueeze(3)  # steps, channels, stays, 1
        state = torch.zeros_like(steps[0]).repeat(1, 1, self.units)
        for step in steps.unbind():
            reset_in, update_in, new_in = torch.split(step * self.input_weight + self.input_bias, self.units, 2)
            reset_own, update_own, new_own = torch.split(state @ self.state_weight + self.state_bias, self.units, 2)
            new = torch.tanh(new_in + torch.sigmoid(reset_in + reset_own) * new_own)
            state = new + torch.sigmoid(update_in + update_own) * (state - new)
        profile = self.profile(x[:, -1, : self.profile_width])
        embedding: Tensor = self.project(torch.cat([profile, state.transpose(0, 1).flatten(1)], 1))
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
