"""The peer of attributions.ts: shap's KernelExplainer on the same ONNX files, with one thread.

It gets the product's own advantages: only measured variables are players, and withholding happens inside the graph.
"""

import json
import os
import sys
import time

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", ORT_DISABLE_TELEMETRY="1")

import numpy as np
import onnxruntime
import shap

BATCH = 256

job = json.load(sys.stdin)
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
sessions = {expert["file"]: onnxruntime.InferenceSession(expert["file"], options) for expert in job["experts"]}


def game_of(stay):
    players = len(stay["estimate"])
    inputs = {name: np.array(it["values"], np.float32).reshape(it["shape"]) for name, it in stay["tensors"].items()}
    needs = np.zeros((players, len(stay["owners"])), np.float32)
    for group, owners in enumerate(stay["owners"]):
        needs[owners, group] = 1

    def value(coalitions):
        # Small batches stay in the processor's cache, and so run faster.
        return np.concatenate([batch_value(coalitions[at : at + BATCH]) for at in range(0, len(coalitions), BATCH)])

    def batch_value(coalitions):
        keep = ((1 - coalitions) @ needs == 0).astype(np.float32)
        return sum(
            e["weight"] * sessions[e["file"]].run(["logit"], {"features": inputs[e["input"]], "keep": keep})[0].ravel()
            for e in job["experts"]
        )

    return value, players


def shapley_values(samples):
    """Of every stay's players, end to end."""
    return np.concatenate(
        [
            shap.KernelExplainer(value, np.zeros((1, players))).shap_values(
                np.ones(players), nsamples=samples, l1_reg=False
            )
            for value, players in games
        ]
    )


def error_of(estimate):
    return float(np.sqrt(np.mean(np.square(estimate - reference))))


def measure(samples):
    started = time.process_time()
    error = error_of(shapley_values(samples))
    return {"samples": samples, "seconds": (time.process_time() - started) / len(games), "error": error}


def at_equal_error(target):
    """Between the first sample that reaches the target and the one before, so that overshooting costs shap nothing."""
    before, after = measure(128), measure(181)
    while after["error"] > target and after["samples"] < job["referenceSamples"] / 4:
        before, after = after, measure(round(after["samples"] * 2**0.5))
    errors = [after["error"], before["error"]]
    return {key: float(np.interp(target, errors, [after[key], before[key]])) for key in after}


np.random.seed(0)
games = [game_of(stay) for stay in job["stays"]]
reference = shapley_values(job["referenceSamples"])
error = error_of(np.concatenate([stay["estimate"] for stay in job["stays"]]))
runs = [{"equal": at_equal_error(error), "default": measure("auto")} for _ in range(job["repeats"])]
print(json.dumps({"error": error, "runs": runs}))
