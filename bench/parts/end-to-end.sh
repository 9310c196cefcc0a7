# shellcheck shell=bash
# nine queries on Spark and Flink (for this and the other engine parts, options are in bench/engines.sh)
run_engines "Whole queries" --engines spark,flink --workloads all --scale 4 --warm-ups 2 --rounds 3 "$@"
