#!/usr/bin/env bash
# Compares whole results with stock Spark's on TPC-H, TPC-DS and random schemas, with spills forced:
# a slice of the queries, or with FULL all of them, and again under the hash join.
source it/support/lib.sh

SPILLPACK_TEST_QUERIES=$(tpc_queries)
export SPILLPACK_TEST_QUERIES

if [[ $FULL != true ]]; then
  export SPILLPACK_TEST_SLICE=${SPILLPACK_TEST_SLICE:-1/11}
fi
# The joins of TPC-H and TPC-DS take minutes, even in a slice.
joins=join.JoinDifferentialSuite
[[ $FULL == true ]] || joins+=' random schemas'
# The name gives it directories of its own, so that it can run beside the step `spark`.
spark-plugin/run-suites 4.3.0 -Dsuites.name=differential \
  DifferentialSuite shuffle.ShuffleDifferentialSuite sorter.SortDifferentialSuite "$joins"
