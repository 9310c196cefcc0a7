# shellcheck shell=bash
# all of TPC-H in so little memory that sorts spill; takes the rounds, the scale factor, the MiB, and `comet` to add that
comet=
if [[ ${4:-} == comet ]]; then build_with_comet; else build_engines; fi
queries=$(tpc_queries)
run_class ${comet:+"$comet"} io.spillpack.benchmarks.SparkQueries spark-tpch-spilling "$queries" "${1:-1}" "${2:-10}" "${3:-128}"
