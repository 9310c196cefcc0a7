#!/usr/bin/env bash
# Runs the demo from another directory, at the smallest scale at which every run spills.
# With FULL=true, at its default scale, and on JDK 25 as well.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

check_demo() {
  mkdir -p "$work/empty"
  (cd "$work/empty" && TMPDIR=$PWD "$checkout/demo" "$@") | tee "$work/table"
  expect "8 workloads with matching answers" test "$(grep -c ' match$' "$work/table")" = 8
  expect "a spill in each of the 32 runs" test "$(grep ' spill  ' "$work/table" | grep -oE '[0-9.]+ MB' | grep -cv '^0.0 ')" = 32
  expect "no file left behind" test -z "$(ls -A "$work/empty")"
}

if $FULL; then
  check_demo
  JAVA_HOME=$(jdk_home 25) check_demo
else
  # Times do not matter here, and the second compiler would take half of them.
  JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 check_demo --scale 0.5
fi
