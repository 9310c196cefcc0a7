# shellcheck shell=bash
# huge and tiny map tasks, long rows, a hot partition and encryption; takes the rounds
build_engines
run_class io.spillpack.benchmarks.SparkShuffles "${1:-3}"
