#!/usr/bin/env bash
# Lints the shell scripts and the Python, notebooks included. Maven lints the Java and the Scala.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

need_debian shellcheck
git grep -lE '^#!.*(ba)?sh$|^# shellcheck shell=' -- ':!*.md' | xargs shellcheck --external-sources

if [[ -n $(git ls-files '*.py' '*.ipynb') ]]; then
  need_conda lint ruff mypy
  "$TOOLS/lint/bin/ruff" check --no-cache .
  "$TOOLS/lint/bin/ruff" format --no-cache --check .
  git ls-files '*.py' | xargs -r "$TOOLS/lint/bin/mypy" --cache-dir=/dev/null --disallow-untyped-defs --ignore-missing-imports
fi
