#!/usr/bin/env bash
# Compares whole results with stock Spark's on TPC-H, TPC-DS and random schemas, with spills forced:
# a slice of the queries, or with FULL all of them.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

# Only the queries are read from this jar. It must stay off the class path, where its test data
# sources would register themselves.
maven --quiet --non-recursive dependency:copy \
  -Dartifact=org.apache.spark:spark-sql_2.13:4.3.0:jar:tests -DoutputDirectory="$TOOLS/spark"
export SPILLPACK_TEST_QUERIES=$TOOLS/spark/spark-sql_2.13-4.3.0-tests.jar

if [[ $FULL != true ]]; then
  export SPILLPACK_TEST_SLICE=${SPILLPACK_TEST_SLICE:-1/11}
fi
spark-plugin/run-suites 4.3.0 DifferentialSuite
