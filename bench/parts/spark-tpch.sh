# shellcheck shell=bash disable=SC2154 # comet is set by build_with_comet.
# all of TPC-H at SF 1 under Spark's defaults; takes the rounds
build_with_comet
queries=$(tpc_queries)
run_class "$comet" io.spillpack.benchmarks.SparkQueries spark-tpch "$queries" "${1:-3}"
