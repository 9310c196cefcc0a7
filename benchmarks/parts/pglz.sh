# shellcheck shell=bash
# pglz against PostgreSQL's C, on 8 KiB blocks (needs gcc and micromamba)
mkdir -p benchmarks/target
compile_with_pglz benchmarks/src/main/c/pglz_speed.c benchmarks/target/pglz_speed
run_class io.spillpack.benchmarks.PglzSpeed benchmarks/target/pglz_speed
