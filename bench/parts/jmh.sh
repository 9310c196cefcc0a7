# shellcheck shell=bash
# JMH's own command line, for one benchmark or a profiler; try `jmh -l` and `jmh -h`
run_class org.openjdk.jmh.Main "$@"
