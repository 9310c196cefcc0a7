# shellcheck shell=bash
# Spark's hybrid hash join on ten times the data; takes the rounds
build_engines
run_class io.spillpack.benchmarks.SparkJoins spark-join-tenfold "${1:-9}"
