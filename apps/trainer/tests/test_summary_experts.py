import numpy as np
import torch
from onnx.reference import ReferenceEvaluator

from consilium_trainer.kernel import NUGGET, KernelRecipe, fit_kernel, newton_coefficients
from consilium_trainer.trees import Trees, TreesRecipe, fit_forest, predict_forests

TRAIN = np.arange(450)
KERNEL = KernelRecipe(bandwidth=0.1, sharpness=2, amplitude=8)


def test_trees_in_onnx_agree_with_lightgbm_at_thresholds_and_where_unknown(cohort):
    forests = [fit_forest(cohort, TRAIN, TreesRecipe(2, 15, 0.3, 5, 10, 0.5, 0.5), seed) for seed in (0, 1)]
    trees = Trees.average(forests)
    splits = [(column, value) for column, value in zip(trees.columns, trees.values, strict=True) if column >= 0]
    stays = cohort.summary[450:510, 0].copy()
    for stay, (column, threshold) in zip(stays, splits, strict=False):
        stay[column] = threshold if 1e-6 < abs(threshold) < 1e6 else 0
    keep = (np.random.default_rng(0).random((len(stays), 4)) > 0.2).astype(np.float32)
    [logits] = ReferenceEvaluator(trees.to_onnx(cohort.summary_groups)).run(None, {"features": stays, "keep": keep})
    np.testing.assert_allclose(
        logits[:, 0], predict_forests(forests, stays * keep[:, cohort.summary_groups]), atol=1e-5
    )


def test_the_kernel_expert_follows_the_kernel_that_needs_every_row(cohort):
    x = torch.tensor(cohort.summary[:, 0])
    alike = torch.exp(
        -KERNEL.bandwidth * (x[:, None] - x).square().reshape(600, 600, 4, 2) @ torch.tensor([0.75, 0.25])
    )
    weights = torch.tensor([2.0, 1, 1, 1])
    gram = KERNEL.amplitude * torch.exp(KERNEL.sharpness * (alike @ weights / weights.sum() - 1)) + 1
    exact = gram[450:, :450] @ newton_coefficients(
        gram[:450, :450] + NUGGET * torch.eye(450), torch.tensor(cohort.died[:450])
    )
    collapsed = fit_kernel(cohort, TRAIN, KERNEL, 0, "cpu")(x[450:], torch.ones(1, 4))
    assert (collapsed - exact).square().mean().sqrt() < 0.1 * exact.std()


def test_the_kernel_expert_does_not_grow_with_its_cohort(cohort):
    small, large = (fit_kernel(cohort, rows, KERNEL, 0, "cpu").state_dict() for rows in (TRAIN[:50], TRAIN))
    assert [value.shape for value in small.values()] == [value.shape for value in large.values()]


def test_withholding_a_variable_from_the_kernel_expert_is_zeroing_it(cohort):
    expert, stay = fit_kernel(cohort, TRAIN, KERNEL, 0, "cpu"), torch.tensor(cohort.summary[500:501, 0])
    keep = 1 - torch.eye(4)
    zeroed = stay * keep[:, cohort.summary_groups]
    torch.testing.assert_close(expert(stay, keep), expert(zeroed, torch.ones(1, 4)), atol=1e-4, rtol=0)
