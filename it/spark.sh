#!/usr/bin/env bash
# Tests the built Spark jar where `mvn verify` does not: on Spark 3.5 with Iceberg and Delta, in a
# browser, with executors in JVMs of their own, and with the compiler and collector that users run.
# With FULL, the suites run on every supported Spark and under each codec.
source it/support/lib.sh

need_debian chromium

# suites SPARK SUITE...: goes on after a failure, since the whole matrix takes too long to repeat.
failed=()
suites() {
  local run="Spark $1, codec ${SPILLPACK_TEST_CODEC:-auto}: ${*:2}"
  echo "--- $run"
  spark-plugin/run-suites "$@" || failed+=("$run")
}

# `mvn verify` has no time for these.
orders=(join.JoinOrderSuite sorter.SortOrderSuite)

suites 3.5.10 AsStockSuite LakehouseSuite TabSuite join.HashJoinSuite \
  shuffle.WriterSuite shuffle.ReaderSuite sorter.SortPlanSuite
suites 4.3.0 -Dsuites.jvm= ClusterSuite BrowserSuite DryRunHeapSuite

if [[ $FULL != true ]]; then
  # The optimizing compiler would double these suites' time.
  suites 4.3.0 AsStockElsewhereSuite join.JoinAsStockSuite "${orders[@]}"
else
  suites 4.3.0 -Dsuites.jvm= AsStockElsewhereSuite
  suites 4.3.0 UnfitSuite DecommissionSuite shuffle.CrowdedWritersSuite sorter.ManyRunsSuite \
    "${orders[@]}" join.JoinAsStockSuite join.JoinMatrixSuite join.PostgresScenarioMatrixSuite
  for spark in 3.5.0 3.5.10 3.5.10_2.13 4.0.5 4.1.4 4.2.1; do
    suites $spark default AsStockElsewhereSuite ClusterSuite BrowserSuite UnfitSuite DecommissionSuite \
      "${orders[@]}" join.JoinAsStockSuite join.JoinMatrixSuite
  done
  for codec in rows zstd lz4 snappy pglz none stock; do
    SPILLPACK_TEST_CODEC=$codec suites 4.3.0 default "${orders[@]}"
  done
fi
((${#failed[@]} == 0)) || { printf 'FAILED: %s\n' "${failed[@]}" >&2 && exit 1; }
