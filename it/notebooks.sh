#!/usr/bin/env bash
# Runs the notebooks, whose cells assert what their text claims.
source it/support/lib.sh

for notebook in examples/notebooks/*.ipynb; do
  expect "$notebook to be committed with its plots" grep -q '"image/png"' "$notebook"
done
examples/notebooks/run --check
