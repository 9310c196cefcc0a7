# shellcheck shell=bash
# time and the codec's memory at ten times the data
run_engines "Ten times the data" --engines spark,flink --workloads lineitem --scale 2 --warm-ups 1 --rounds 3 "$@"
