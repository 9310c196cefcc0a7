# shellcheck shell=bash
# all of TPC-H at SF 1 with hash-join=prefer, against stock Spark; takes the rounds
build_engines
queries=$(tpc_queries)
run_class io.spillpack.benchmarks.SparkJoins spark-join-tpch "${1:-3}" "$queries"
