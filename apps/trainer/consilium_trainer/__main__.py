"""Usage: python -m consilium_trainer {experts,head,baseline} JOB_FOLDER"""

import argparse
import os
import sys
import threading
from pathlib import Path


def end_when_input_closes() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(prog="consilium_trainer")
    parser.add_argument("task", choices=["experts", "head", "baseline"])
    parser.add_argument("folder", type=Path, help="holds job.json and its tensors, and receives the results")
    parser.add_argument("--end-with-input", action="store_true", help="exit when the calling process closes stdin")
    arguments = parser.parse_args()
    if arguments.end_with_input:
        threading.Thread(target=end_when_input_closes, daemon=True).start()
    # Work is spread over processes. With one thread each, results do not depend on the number of cores.
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = "1"

    from .baselines import fit_baseline
    from .experts import fit_experts
    from .head import fit_head

    {"experts": fit_experts, "head": fit_head, "baseline": fit_baseline}[arguments.task](arguments.folder)


if __name__ == "__main__":
    main()
