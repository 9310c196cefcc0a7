# shellcheck shell=bash
# queries that shuffle and sort much, under Spark's defaults; takes the rounds
build_engines
queries=$(tpc_queries)
run_class io.spillpack.benchmarks.SparkQueries spark-heavy "$queries" "${1:-3}"
