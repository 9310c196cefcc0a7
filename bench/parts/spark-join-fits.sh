# shellcheck shell=bash
# Spark's hybrid hash join against stock's hash join, when both fit; takes the rounds
build_engines
run_class io.spillpack.benchmarks.SparkJoins spark-join-fits "${1:-9}"
