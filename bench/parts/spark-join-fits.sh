# shellcheck shell=bash
# Spark's hybrid hash join against stock's hash join, when both fit; takes the rounds
# shellcheck source=bench/engines.sh
source bench/engines.sh
build_engines
run_class io.spillpack.benchmarks.SparkJoins spark-join-fits "${1:-9}"
