# shellcheck shell=bash
# Spillpack's sort against Spark's on each kind of key; takes the rounds
build_engines
run_class io.spillpack.benchmarks.SparkSorts "${1:-3}"
