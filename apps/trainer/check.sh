#!/usr/bin/env bash
# Lints, type-checks and tests the trainer, then trains a small bundle through the command line.
# Needs Python 3.11 to 3.13 and `npm ci`; installs the rest.
set -euo pipefail
cd "$(dirname "$0")"

venv="${XDG_CACHE_HOME:-$HOME/.cache}/consilium/trainer/check"
[ -x "$venv/bin/uv" ] || { python3 -m venv "$venv" && "$venv/bin/python" -m pip install --quiet uv==0.13.15; }
"$venv/bin/uv" pip install --quiet --python "$venv" --requirement requirements.txt --group check

"$venv/bin/ruff" check
"$venv/bin/ruff" format --check
"$venv/bin/mypy" &
types=$!
OMP_NUM_THREADS=1 "$venv/bin/pytest" --quiet
wait "$types"

# The project's other Python files are single scripts, whose own dependencies are not installed here.
cd ../..
mapfile -t scripts < <(git ls-files '*.py' ':!apps/trainer')
"$venv/bin/ruff" check --config apps/trainer/pyproject.toml "${scripts[@]}"
"$venv/bin/ruff" format --check --config apps/trainer/pyproject.toml "${scripts[@]}"
"$venv/bin/mypy" --check-untyped-defs --ignore-missing-imports --no-site-packages "${scripts[@]}"

node scripts/build.js
TEST_TRAINER=1 node scripts/jest.js --runInBand test/e2e/train.spec.ts
