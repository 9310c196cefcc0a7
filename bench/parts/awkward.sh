# shellcheck shell=bash
# sketches, masks, cross joins, lookups and vectors against stock lz4 and zstd, in several JVMs
run_class io.spillpack.benchmarks.AwkwardTables
