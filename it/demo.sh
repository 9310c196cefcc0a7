#!/usr/bin/env bash
# Runs the demo from another directory, as a user would. With FULL=true, at a larger scale on JDK 25
# as well.
source it/support/lib.sh

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# 50 kB or more.
a_real_spill='(([5-9][0-9]|[0-9]{3})\.[0-9] kB|[0-9.]+ [MG]B)'

check_demo() {
  mkdir -p "$work/empty"
  (cd "$work/empty" && TMPDIR=$PWD "$checkout/demo" "$@") | tee "$work/table"
  expect "8 workloads with matching answers" test "$(grep -c ' match$' "$work/table")" = 8
  expect "a spill in each of the 24 runs" test "$(grep ' spill  ' "$work/table" | grep -oE "$a_real_spill" | wc -l)" = 24
  expect "stock Spark's hash join to fail" grep -q '^stock Spark  *fails: .*memory' "$work/table"
  expect "Spillpack's to spill and finish" grep -qE "^Spillpack +finishes with [1-9].* spills $a_real_spill" "$work/table"
  expect "a range of times" grep -qE '^Spark .*( +[0-9.]+ to [0-9.]+ s){2}' "$work/table"
  expect "no file left behind" test -z "$(ls -A "$work/empty")"
}

check_demo
if $FULL; then
  JAVA_HOME=$(jdk_home 25) check_demo --scale 1.5
  expect "the times of Flink as well" grep -qE '^Flink .*( +[0-9.]+ to [0-9.]+ s){2}' "$work/table"
fi
