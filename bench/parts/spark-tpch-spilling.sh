# shellcheck shell=bash
# all of TPC-H in so little memory that sorts spill; takes the rounds, the scale factor and the MiB
build_engines
queries=$(tpc_queries)
run_class io.spillpack.benchmarks.SparkQueries spark-tpch-spilling "$queries" "${1:-1}" "${2:-10}" "${3:-128}"
