#!/usr/bin/env bash
# The part of the step `platforms` that runs in a network namespace with only a loopback.
# Argument: a built checkout. Files go in the current directory.
# shellcheck source=it/support/lib.sh
source "$1/it/support/lib.sh"

here=$1/it/platforms
jar=$(echo "$1"/spark-plugin/target/spillpack-spark-*[0-9].jar)
ip link set lo up
hostname localhost
export PATH=$TOOLS/spark-connect/bin:$PATH
SPARK_HOME=$(env -u SPARK_HOME python "$TOOLS/spark-connect/bin/find_spark_home.py")
export SPARK_HOME SPARK_CONF_DIR=$PWD/conf SPARK_LOCAL_IP=127.0.0.1
export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
plugin=io.spillpack.spark.SpillpackPlugin

mkdir conf
cat >conf/spark-defaults.conf <<END
spark.ui.enabled false
spark.local.dir $PWD/local
spark.eventLog.enabled true
spark.eventLog.compress false
spark.eventLog.rolling.enabled false
spark.sql.autoBroadcastJoinThreshold -1
spark.sql.shuffle.partitions 32
spark.sql.adaptive.advisoryPartitionSizeInBytes 1m
spark.sql.adaptive.coalescePartitions.parallelismFirst false
spark.sql.adaptive.coalescePartitions.minPartitionSize 2k
END

# submit NAME ARGUMENT...: leaves the event log in NAME, and the answer and the log beside it.
submit() {
  mkdir "$1"
  timeout 900 spark-submit --conf "spark.eventLog.dir=file://$PWD/$1" "${@:2}" "$here/job.py" >"$1.answer" 2>"$1.log" ||
    { tail -n 60 "$1.log" && exit 1; }
}

# await FILE TEXT: waits until the server that was started last has logged that it is ready.
await() {
  for _ in {1..1500}; do
    grep -qs "$2" "$1" && return 0
    kill -0 $! || break
    sleep 0.2
  done
  tail -n 60 "$1" && exit 1
}

# connect NAME ARGUMENT...: as submit, but the job is the client of a Spark Connect server.
connect() (
  mkdir "$1"
  spark-submit --master 'local-cluster[1,2,1024]' --conf "spark.eventLog.dir=file://$PWD/$1" "${@:2}" \
    --class org.apache.spark.sql.connect.service.SparkConnectServer spark-internal >"$1.log" 2>&1 &
  trap 'kill $!; wait' EXIT
  await "$1.log" 'Spark Connect server started'
  SPARK_REMOTE=sc://127.0.0.1 timeout 900 python "$here/job.py" >"$1.answer"
)

check_connect() {
  connect connect-stock
  connect connect-ours --jars "$jar" --conf spark.plugins=$plugin
  python "$here/compare.py" connect-stock connect-ours smaller
}

check_comet() {
  local comet=(--master 'local[2]' --driver-class-path "$(echo "$TOOLS"/platforms/comet-*.jar)"
    --conf spark.shuffle.manager=org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager
    --conf spark.memory.offHeap.enabled=true --conf spark.memory.offHeap.size=1g)
  submit comet-stock "${comet[@]}" --conf spark.plugins=org.apache.spark.CometPlugin
  submit comet-ours "${comet[@]}" --jars "$jar" --conf spark.plugins=org.apache.spark.CometPlugin,$plugin
  python "$here/compare.py" comet-stock comet-ours same
  expect "Comet to run the join" grep -q CometHashJoin comet-ours/*
  expect "one warning" test "$(grep -c 'WARN.*Shuffles bypass Spillpack' comet-ours.log)" = 1
}

# The NodeManager and its shuffle service have no Spillpack.
check_yarn() (
  export HADOOP_CONF_DIR=$PWD/conf
  java -cp "$(printf '%s:' "$TOOLS"/platforms/{activation,bc,hadoop,jaxb,junit,spark}*.jar)$SPARK_HOME/jars/*" \
    --add-opens=java.base/java.lang=ALL-UNNAMED "$here/MiniYarn.java" conf/yarn-site.xml >yarn.log 2>&1 &
  trap 'kill $!; wait' EXIT
  await yarn.log 'YARN is up'
  local yarn=(--master yarn --num-executors 2 --executor-memory 512m --conf "spark.yarn.jars=local:$SPARK_HOME/jars/*"
    --conf "spark.yarn.stagingDir=file://$PWD/staging"
    --conf spark.serializer=org.apache.spark.serializer.KryoSerializer
    --conf spark.shuffle.service.enabled=true --conf spark.shuffle.readHostLocalDisk=false
    --conf spark.shuffle.push.enabled=true --conf spark.shuffle.push.mergersMinStaticThreshold=1
    --conf spark.shuffle.push.mergersMinThresholdRatio=0 --conf spark.shuffle.push.minShuffleSizeToWait=0
    --conf spark.shuffle.push.finalize.timeout=2s --conf spark.scheduler.minRegisteredResourcesRatio=1)
  submit yarn-stock "${yarn[@]}"
  submit yarn-ours "${yarn[@]}" --jars "$jar" --conf spark.plugins=$plugin
  python "$here/compare.py" yarn-stock yarn-ours smaller
  expect "merged blocks to be read" grep -qE '"Merged (Local|Remote) Blocks Fetched":[1-9]' yarn-ours/*
)

for platform in ${PLATFORMS:-connect comet yarn}; do
  echo "--- $platform"
  "check_$platform"
done
