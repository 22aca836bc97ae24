"""Writes expected.json: what scikit-learn, SciPy and statsmodels give on seeded inputs.

pip install scikit-learn scipy statsmodels && python libs/evaluation/reference/generate.py
"""

import json
from pathlib import Path

import numpy as np
import scipy
import sklearn
import statsmodels
import statsmodels.api as sm
from scipy import special, stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

rng = np.random.default_rng(7)


def scored(name: str, size: int, signal: float, decimals: int) -> dict:
    latent = rng.normal(-1.8, 1.4, size)
    labels = (rng.random(size) < 1 / (1 + np.exp(-latent))).astype(int)
    labels[:2] = [0, 1]
    risks = np.round(1 / (1 + np.exp(-(signal * latent + rng.normal(0, 0.5, size)))), decimals)
    counts = np.bincount(rng.integers(0, size, size), minlength=size)
    precision, recall, _ = metrics.precision_recall_curve(labels, risks)
    observed, predicted = calibration_curve(labels, risks, n_bins=10)
    sizes = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], risks), minlength=10)
    _, false_positives, _, true_positives = metrics.confusion_matrix(labels, risks >= 0.2).ravel()
    return {
        "name": name,
        "labels": labels.tolist(),
        "risks": risks.tolist(),
        "auroc": metrics.roc_auc_score(labels, risks),
        "auprc": metrics.average_precision_score(labels, risks),
        "minPrecisionRecall": np.minimum(precision, recall).max(),
        "brier": metrics.brier_score_loss(labels, risks),
        "observed": observed.tolist(),
        "predicted": predicted.tolist(),
        "calibrationError": np.average(np.abs(observed - predicted), weights=sizes[sizes > 0]),
        "netBenefit": (true_positives - false_positives * 0.25) / size,
        "counts": counts.tolist(),
        "resampledAuroc": metrics.roc_auc_score(labels, risks, sample_weight=counts),
        "resampledAuprc": metrics.average_precision_score(labels, risks, sample_weight=counts),
        "resampledBrier": metrics.brier_score_loss(labels, risks, sample_weight=counts),
    }


def interval(sample: dict) -> dict:
    found = stats.bootstrap(
        (np.array(sample["labels"]), np.array(sample["risks"])),
        metrics.roc_auc_score,
        paired=True,
        vectorized=False,
        method="percentile",
        n_resamples=4000,
        rng=rng,
    )
    return {"low": found.confidence_interval.low, "high": found.confidence_interval.high, "sd": found.standard_error}


def by_patient(name: str, patients: int, most_stays: int, shift: float, stretch: float) -> dict:
    """A patient's stays share an outcome, as those of one hospital admission do."""
    own = np.random.default_rng(patients)
    frailty = own.normal(-1.8, 1.4, patients)
    groups = np.repeat(np.arange(patients), own.integers(1, most_stays + 1, patients))
    labels = (own.random(patients) < special.expit(frailty)).astype(int)[groups]
    risks = np.round(special.expit(shift + stretch * (frailty[groups] + own.normal(0, 0.4, len(groups)))), 5)
    risks = np.clip(risks, 0.00001, 0.99999)
    log_odds, ones = special.logit(risks), np.ones(len(risks))

    def robust(members):
        return {"cov_type": "cluster", "cov_kwds": {"groups": members, "use_correction": False}}

    binomial = sm.families.Binomial()
    line = sm.GLM(labels, sm.add_constant(log_odds), binomial).fit(tol=1e-13, **robust(groups))
    level = sm.GLM(labels, ones, binomial, offset=log_odds).fit(start_params=[-shift], tol=1e-13, **robust(groups))

    def share(hits: np.ndarray, among: np.ndarray) -> list:
        found = sm.OLS(hits[among].astype(float), ones[among]).fit(**robust(groups[among]))
        rate, size = hits[among].mean(), among.sum()
        size = size / max(1, found.bse[0] ** 2 / (rate * (1 - rate) / size)) if 0 < rate < 1 else size
        return [rate, *proportion_confint(rate * size, size, method="wilson")]

    def auroc_of(drawn: np.ndarray) -> float:
        return metrics.roc_auc_score(labels, risks, sample_weight=np.bincount(drawn, minlength=patients)[groups])

    spread = stats.bootstrap((np.arange(patients),), auroc_of, method="percentile", n_resamples=2000, rng=own)
    flagged, died, everyone = risks >= 0.2, labels == 1, ones > 0
    return {
        "name": name,
        "labels": labels.tolist(),
        "risks": risks.tolist(),
        "patients": groups.tolist(),
        "line": line.params.tolist(),
        "lineWithOffsets": sm.GLM(labels, sm.add_constant(log_odds), binomial, offset=groups % 3).fit().params.tolist(),
        "slope": [line.params[1], *line.conf_int()[1]],
        "intercept": [level.params[0], *level.conf_int()[0]],
        "observedOverExpected": [bound / risks.mean() for bound in share(died, everyone)],
        "aurocSd": spread.standard_error,
        "threshold": {
            "flagRate": share(flagged, everyone),
            "sensitivity": [metrics.recall_score(labels, flagged), *share(flagged, died)[1:]],
            "specificity": [metrics.recall_score(labels, flagged, pos_label=0), *share(~flagged, ~died)[1:]],
            "positivePredictiveValue": [metrics.precision_score(labels, flagged), *share(died, flagged)[1:]],
            "negativePredictiveValue": [
                metrics.precision_score(labels, flagged, pos_label=0),
                *share(~died, ~flagged)[1:],
            ],
        },
    }


samples = [
    scored("distinct risks", 300, 1, 4),
    scored("many ties, on the edges of bins", 120, 1, 1),
    scored("worse than chance", 60, -1, 2),
    scored("only risks of 0 and 1", 30, 1, 0),
]
x = np.round(rng.normal(size=25), 3)
y = np.round(x + rng.normal(size=25), 3)
truth = rng.integers(0, 4, 40)
guess = np.where(rng.random(40) < 0.6, truth, rng.integers(1, 5, 40))
tables = [[8, 2, 1, 5], [5, 5, 5, 5], [0, 9, 7, 0], [0, 0, 3, 4], [540, 460, 500, 500]]

expected = {
    "versions": {
        "scikit-learn": sklearn.__version__,
        "scipy": scipy.__version__,
        "statsmodels": statsmodels.__version__,
    },
    "samples": samples,
    "byPatient": [
        by_patient("one stay each", 150, 1, 0, 1),
        by_patient("up to four stays, and risks too high", 90, 4, 1, 0.7),
        by_patient("risks far too extreme", 100, 2, 4, 3),
    ],
    "aurocInterval": interval(samples[0]),
    "wilson": [
        [k, n, *stats.binomtest(k, n).proportion_ci(method="wilson")]
        for k, n in [(0, 10), (7, 10), (10, 10), (811, 1273)]
    ],
    "fisher": [[*table, stats.fisher_exact(np.reshape(table, (2, 2))).pvalue] for table in tables],
    "mcnemar": [[b, c, stats.binomtest(b, b + c).pvalue] for b, c in [(1, 9), (5, 5), (0, 3), (640, 560)]],
    "pearson": {"x": x.tolist(), "y": y.tolist(), "r": stats.pearsonr(x, y).statistic, "quantile": np.quantile(x, 0.3)},
    "macroF1": {
        "truth": truth.tolist(),
        "predicted": guess.tolist(),
        "f1": metrics.f1_score(truth, guess, average="macro"),
    },
}
Path(__file__).with_name("expected.json").write_text(json.dumps(expected) + "\n")
