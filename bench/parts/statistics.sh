# shellcheck shell=bash
# BufFile with statistics on and off, by JMH
run_class io.spillpack.benchmarks.StatisticsCost
