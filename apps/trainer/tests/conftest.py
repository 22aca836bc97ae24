import numpy as np
import pytest

from consilium_trainer.job import Cohort


@pytest.fixture(scope="session")
def cohort():
    """Risk rises with the first variable, and with the product of the next two."""
    random = np.random.default_rng(0)
    summary = (random.normal(size=(600, 2, 8)) * (random.random((600, 2, 8)) > 0.1)).astype(np.float32)
    summary[:, 1, :6] = summary[:, 0, :6]
    logits = 2 * summary[:, 0, 0] + 2 * summary[:, 0, 2] * summary[:, 0, 4] - 1
    died = (random.random(600) < 1 / (1 + np.exp(-logits))).astype(np.float32)
    sequence = np.ones((600, 2, 4, 10), np.float32)
    sequence[..., 2:] = summary[:, :, None] + 0.1 * random.normal(size=(600, 2, 4, 8))
    relevance = {"group_weights": [2, 1, 1, 1], "column_weights": [3, 1] * 4, "column_draws": [3, 1, 1, 1, 2, 1, 1, 1]}
    return Cohort(sequence, summary, died[:, None], died, 1, 1, [0, 0, 1, 1, 2, 2, 3, 3], **relevance)
