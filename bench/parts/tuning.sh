# shellcheck shell=bash
# block size and zstd level
run_class io.spillpack.benchmarks.BlockSizesAndLevels
