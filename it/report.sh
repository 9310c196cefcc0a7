#!/usr/bin/env bash
# Runs `spillpack report` on the event logs of a real Spark: plain, lz4, snappy and rolling zstd,
# finished and in progress. Each application runs the same query, so the stock one is the truth.
source it/support/lib.sh

need_debian jq
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export JAVA_OPTS=-XX:TieredStopAtLevel=1

spark=$(cat bench/spark/target/class-path):$(echo spark-plugin/target/spillpack-spark-*[0-9].jar)
javac -J"$JAVA_OPTS" -proc:none -cp "$spark" -d "$scratch" it/report/LeaveEventLogs.java
SPARK_LOCAL_IP=127.0.0.1 java "$JAVA_OPTS" -Xmx1g -Djava.io.tmpdir="$scratch" \
  --add-opens=java.base/{java.nio,sun.nio.ch,java.lang.invoke}=ALL-UNNAMED \
  -cp "$scratch:$spark" LeaveEventLogs "$scratch" >"$scratch/log" 2>&1 || { grep -v " INFO " "$scratch/log"; exit 1; }
expect "a log that rolled" test -f "$scratch"/logs/eventlog_v2_*/events_2_*

bin/spillpack report "$scratch/logs"
bin/spillpack report --json "$scratch/logs" >"$scratch/finished.json"
bin/spillpack report --json "$scratch/running" >"$scratch/running.json"

# holds CONDITION: in jq, on the finished applications by their names.
holds() {
  jq --exit-status --slurpfile running "$scratch/running.json" "
    def near(\$truth): . > 0.85 * \$truth and . < 1.15 * \$truth;
    def written: .shuffleBytes + .spillBytes;
    .applications | INDEX(.name) | $1" "$scratch/finished.json" >/dev/null
}

expect "each mode" holds '[.stock, .on, .dry, .both | .mode] == ["no figures", "on", "dry run", "partly dry run"]'
expect "the largest saving first" holds 'keys_unsorted | first == "both" and last == "stock"'
expect "a spill" holds '.stock.spillBytes > 0'
expect "a dry run to write what stock writes" holds '(.dry | written) == (.stock | written)'
# shellcheck disable=SC2016 # These are jq's variables.
{
  expect "the estimate of stock's bytes" holds '(.stock | written) as $truth | .on.stockBytes | near($truth)'
  expect "the estimate of a dry run" holds '(.on | written) as $truth | .dry.spillpackBytes | near($truth)'
  expect "the real saving apart" holds '.on.savedBytes as $truth | .both.realSavedBytes | near($truth)'
  expect "the dry run's saving apart" holds '.dry.savedBytes as $truth | .both.dryRunSavedBytes | near($truth)'
  expect "the same figures while in progress" holds \
    '[.both, .on, .dry | {name, savedBytes, inProgress: true}] | sort == ($running[0].applications | map({name, savedBytes, inProgress}) | sort)'
}
