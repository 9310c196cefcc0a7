# shellcheck shell=bash
# all of TPC-H at SF 1 under Spark's defaults; takes the rounds
build_engines
queries=$(tpc_queries)
run_class io.spillpack.benchmarks.SparkQueries spark-tpch "$queries" "${1:-3}"
