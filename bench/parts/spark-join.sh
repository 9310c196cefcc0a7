# shellcheck shell=bash
# Spark's hybrid hash join against stock's merge join, when both spill; takes the rounds
build_engines
run_class io.spillpack.benchmarks.SparkJoins spark-join "${1:-3}"
