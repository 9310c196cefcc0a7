# shellcheck shell=bash disable=SC2154 # comet is set by build_with_comet.
# queries that shuffle and sort much, under Spark's defaults; takes the rounds
build_with_comet
queries=$(tpc_queries)
run_class "$comet" io.spillpack.benchmarks.SparkQueries spark-heavy "$queries" "${1:-3}"
