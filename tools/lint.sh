#!/usr/bin/env bash
# Lints the shell scripts, the workflows and the Python, notebooks included.
# Maven lints the Java and the Scala.
set -euo pipefail
source tools/tools.sh

need_debian shellcheck
git grep -lE '^#!.*(ba)?sh$|^# shellcheck shell=' -- ':!*.md' ':!mvnw' | xargs shellcheck --external-sources

need_conda lint ruff mypy actionlint
"$TOOLS/lint/bin/actionlint" .github/workflows/*.yml
"$TOOLS/lint/bin/ruff" check --no-cache .
"$TOOLS/lint/bin/ruff" format --no-cache --check .
git ls-files '*.py' | xargs "$TOOLS/lint/bin/mypy" --cache-dir=/dev/null --disallow-untyped-defs --ignore-missing-imports
