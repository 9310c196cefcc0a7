#!/usr/bin/env bash
# Tests the built Spark jar where `mvn verify` does not: on Spark 3.5, in a browser, with executors
# in JVMs of their own, and under adaptive execution. SavingsSuite, which is among the default
# suites, runs a spilling join under each codec. With FULL, all suites run under each codec.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

need_debian chromium

spark-plugin/run-suites 3.5.10 default BrowserSuite
spark-plugin/run-suites 4.3.0 BrowserSuite ClusterSuite AdaptiveSuite

if [[ $FULL == true ]]; then
  spark-plugin/run-suites 3.5.10 ClusterSuite AdaptiveSuite
  for codec in rows zstd lz4 snappy pglz none stock; do
    SPILLPACK_TEST_CODEC=$codec spark-plugin/run-suites 4.3.0
  done
fi
