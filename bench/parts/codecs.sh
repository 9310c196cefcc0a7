# shellcheck shell=bash
# JMH of each codec against the stock ones, on lineitem, events, sums, notes or text
run_class io.spillpack.benchmarks.CodecSpeeds "$@"
