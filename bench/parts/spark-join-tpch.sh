# shellcheck shell=bash
# all of TPC-H at SF 1 with hash-join=prefer, against stock Spark; takes the rounds
build_engines
queries=$(tpc_queries)
run_class io.spillpack.benchmarks.SparkQueries spark-join-tpch "$queries" "${1:-3}"
