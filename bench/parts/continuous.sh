# shellcheck shell=bash
# one continuous zstd stream against independent blocks (needs Linux)
run_class io.spillpack.benchmarks.ContinuousZstd
