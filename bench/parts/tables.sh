# shellcheck shell=bash
# the codec against stock lz4 and zstd on recorded streams, in several JVMs; name the files
run_class io.spillpack.benchmarks.RecordedTables "$@"
