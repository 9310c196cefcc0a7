# shellcheck shell=bash
# five TPC-H queries on Flink, in total, against stock LZ4
run_engines "TPC-H on Flink" --engines flink --workloads Q3,Q5,Q9,Q10,Q18 --scale 4 --warm-ups 4 --rounds 21 "$@"
