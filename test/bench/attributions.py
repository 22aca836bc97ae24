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

job = json.load(sys.stdin)
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
sessions = {expert["file"]: onnxruntime.InferenceSession(expert["file"], options) for expert in job["experts"]}


def game_of(stay):
    players, inputs = len(stay["reference"]), {}
    for name, tensor in stay["tensors"].items():
        needs = np.zeros((players, len(tensor["owners"])), np.float32)
        for column, owners in enumerate(tensor["owners"]):
            needs[owners, column] = 1
        inputs[name] = np.array(tensor["values"], np.float32).reshape(tensor["shape"]), needs

    def value(coalitions):
        absent = (1 - coalitions).astype(np.float32)
        feeds = {
            name: {"features": x, "keep": (absent @ needs == 0).astype(np.float32)}
            for name, (x, needs) in inputs.items()
        }
        return sum(
            e["weight"] * sessions[e["file"]].run(["logit"], feeds[e["input"]])[0].ravel() for e in job["experts"]
        )

    return value, np.array(stay["reference"])


def measure(samples):
    """Seconds of CPU for each stay, and the root mean square error."""
    started, errors = time.process_time(), []
    for value, reference in games:
        explainer = shap.KernelExplainer(value, np.zeros((1, len(reference))))
        errors += [*explainer.shap_values(np.ones(len(reference)), nsamples=samples, l1_reg=False) - reference]
    return {
        "seconds": (time.process_time() - started) / len(games),
        "error": float(np.sqrt(np.mean(np.square(errors)))),
    }


np.random.seed(job["seed"])
games = [game_of(stay) for stay in job["stays"]]
measure(128)  # warms up
samples = 128
while (equal := measure(samples))["error"] > job["error"] and samples < 8192:
    samples = round(samples * 2**0.25)
print(json.dumps({"samples": samples, "equal": equal, "default": measure("auto")}))
