# shellcheck shell=bash
# streams of 100 B to 1 MB
run_class io.spillpack.benchmarks.StreamLengths
