# shellcheck shell=bash
# Flink's hash join against stock LZ4, when it spills and when it does not
run_engines "Flink's hash join" --engines flink-1.20.3,flink --workloads lineitem --scale 6 --warm-ups 5 --rounds 21 "$@"
