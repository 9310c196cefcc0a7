# shellcheck shell=bash
# the same with 2,000 and 20,000 partitions; takes the rounds
build_engines
queries=$(tpc_queries)
run_class io.spillpack.benchmarks.SparkQueries spark-partitions "$queries" "${1:-3}"
