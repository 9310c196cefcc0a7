#!/usr/bin/env bash
# Runs `spillpack report` on the event logs of a real Spark: plain, lz4, snappy and rolling zstd,
# finished and in progress. Each application runs the same query, so the stock one is the truth.
# Then it compares two runs whose logs lie on a real HDFS, through the client of conda-forge's Spark.
source it/support/lib.sh

need_debian jq
need_pyspark
for artifact in org.apache.hadoop:hadoop-client-minicluster:3.4.2 junit:junit:4.13.2; do
  maven --quiet --non-recursive dependency:copy -Dartifact="$artifact" -DoutputDirectory="$TOOLS/hdfs"
done
SPARK_HOME=$(env -u SPARK_HOME "$TOOLS/pyspark/bin/python" "$TOOLS/pyspark/bin/find_spark_home.py")
scratch=$(mktemp -d)
export JAVA_OPTS=-XX:TieredStopAtLevel=1

java "$JAVA_OPTS" -Xmx512m -Djava.io.tmpdir="$scratch" -cp "$TOOLS/hdfs/*:$SPARK_HOME/jars/*" \
  it/report/MiniHdfs.java "$scratch" >"$scratch/hdfs.log" 2>&1 &
server=$!
trap 'kill $server; wait $server || true; rm -rf "$scratch"' EXIT
until [[ -s $scratch/hdfs.url ]]; do
  if ((SECONDS > 900)) || ! kill -0 $server; then
    tail -n 40 "$scratch/hdfs.log" && exit 1
  fi
  sleep 0.2
done
hdfs=$(cat "$scratch/hdfs.url")

spark=$(cat bench/spark/target/class-path):$(echo spark-plugin/target/spillpack-spark-*[0-9].jar)
javac -J"$JAVA_OPTS" -proc:none -cp "$spark" -d "$scratch" it/report/LeaveEventLogs.java
SPARK_LOCAL_IP=127.0.0.1 java "$JAVA_OPTS" -Xmx1g -Djava.io.tmpdir="$scratch" \
  --add-opens=java.base/{java.nio,sun.nio.ch,java.lang.invoke}=ALL-UNNAMED \
  -cp "$scratch:$spark" LeaveEventLogs "$scratch" "$hdfs" >"$scratch/log" 2>&1 || { grep -v " INFO " "$scratch/log"; exit 1; }
expect "a log that rolled" test -f "$scratch"/logs/eventlog_v2_*/events_2_*

bin/spillpack report "$scratch/logs"
bin/spillpack report --json "file://$scratch/logs" >"$scratch/finished.json"
bin/spillpack report --json "$scratch/running" >"$scratch/running.json"

# holds CONDITION: in jq, on the finished applications by their names.
holds() {
  jq --exit-status --slurpfile running "$scratch/running.json" "
    def near(\$truth): . > 0.85 * \$truth and . < 1.15 * \$truth;
    def written: .shuffleBytes + .spillBytes;
    .applications | INDEX(.name) | $1" "$scratch/finished.json" >/dev/null
}

expect "each mode" holds '[.stock, .on, .dry, .both | .mode] == ["no figures", "on", "dry run", "partly dry run"]'
expect "the job that has nothing left to gain last" holds 'keys_unsorted | last == "on"'
expect "the cause of no figures" holds '.stock.status == "not on"'
expect "who ran what" holds '.on | .sparkVersion == "4.3.0" and (.spillpackVersion | test("^[0-9]")) and .user > ""'
expect "the parts of the task time" holds '.stock | .sortTimeMs > 0 and .shuffleWriteTimeMs > 0 and
  .fetchWaitTimeMs >= 0 and .sortTimeMs + .shuffleWriteTimeMs < .taskTimeMs and .peakMemoryBytes > 0'
expect "zstd to save less" holds '.dry | .zstdSavedBytes > 0 and .zstdSavedBytes < .savedBytes'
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

# The address of HDFS is only in Spark's settings, and its script writes to standard output.
export SPARK_HOME SPARK_CONF_DIR=$scratch/conf SPARK_LOCAL_IP=127.0.0.1
mkdir "$SPARK_CONF_DIR"
printf 'spark.hadoop.fs.defaultFS %s\nspark.master yarn\n' "$hdfs" >"$SPARK_CONF_DIR/spark-defaults.conf"
echo 'echo welcome' >"$SPARK_CONF_DIR/spark-env.sh"
bin/spillpack report --json --since 1d 'hdfs:///spark logs' >"$scratch/hdfs.json"
expect "two runs of one job" jq --exit-status '[.jobs[] | [.name, .runs, .status]] == [["nightly", 2, "on"]]' "$scratch/hdfs.json"
read -r after before < <(jq --raw-output '[.applications[].id] | join(" ")' "$scratch/hdfs.json")
bin/spillpack report --json "$hdfs/spark%20logs/eventlog" --before "$before" --after "$after" >"$scratch/compared.json"
# shellcheck disable=SC2016 # This is jq's variable.
expect "the same tasks and files, and fewer bytes" jq --exit-status \
  --argjson files "$(find "$scratch/after" -name '*.parquet' | wc -l)" '
  [.queries[].description] == ["store", "count"] and (.queries[0] |
    .before.outputFiles == $files and .after.outputFiles == $files and .before.tasks == .after.tasks and
    .after.shuffleBytes < .before.shuffleBytes / 2 and .after.timeMs > 0 and .after.cpuTimeMs > 0)' "$scratch/compared.json"
expect "one file of a rolling log to stand for all" grep -q "^$after " \
  <(bin/spillpack report "hdfs:/spark logs/eventlog/eventlog_v2_$after/appstatus_$after")
expect "a missing directory to be named" grep -q '/nowhere does not exist' <(bin/spillpack report hdfs:/nowhere 2>&1)
