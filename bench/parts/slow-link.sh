# shellcheck shell=bash
# whole queries over a 100 Mbit link (needs Linux and iproute2)
options=(--engines "spark,flink" --workloads lineitem --scale 10 --warm-ups 3 --rounds 3 "$@")
rerun_in_namespace --net "${options[@]}"

ip link set lo up
tc qdisc add dev lo root tbf rate 100mbit burst 512kb latency 200ms
run_engines "Over a 100 Mbit link" "${options[@]}"
