# shellcheck shell=bash
# pglz against PostgreSQL's C, on 8 KiB blocks (needs gcc and micromamba)
mkdir -p bench/target
compile_with_pglz bench/benchmarks/src/main/c/pglz_speed.c bench/target/pglz_speed
run_class io.spillpack.benchmarks.PglzSpeed bench/target/pglz_speed
