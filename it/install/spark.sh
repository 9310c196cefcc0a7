#!/usr/bin/env bash
# Installs the deployed Spark jar in each way that a user can, into conda-forge's Spark.
# The step `install` runs this in a network namespace that has only a loopback, because Spark's
# shuffle service listens on every address and on a fixed port.
# Arguments: a checkout, and the repository that it was deployed to. Files go in the current directory.
# shellcheck source=it/support/lib.sh
source "$1/it/support/lib.sh"

checkout=$1
repository=$2
jar=$(echo "$repository"/io/spillpack/spillpack-spark/*/spillpack-spark-*[0-9].jar)
stock_home=$(env -u SPARK_HOME "$TOOLS/pyspark/bin/python" "$TOOLS/pyspark/bin/find_spark_home.py")
ip link set lo up
export PATH=$TOOLS/pyspark/bin:$PATH SPARK_HOME=$stock_home SPARK_CONF_DIR=$PWD/conf SPARK_LOCAL_DIRS=$PWD/local
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1
export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
plugin=(--conf spark.plugins=io.spillpack.spark.SpillpackPlugin)

mkdir conf local
cat >conf/spark-defaults.conf <<END
spark.master local-cluster[2,1,1024]
spark.ui.enabled false
spark.eventLog.enabled true
spark.eventLog.dir $PWD/events
spark.eventLog.compress false
spark.eventLog.rolling.enabled false
spark.jars.ivy $PWD/ivy
spark.jars.ivySettings $PWD/conf/ivy.xml
END
# Maven's own repository stands in for Central, for the one BOM that the parent POM imports.
cat >conf/ivy.xml <<END
<ivysettings>
  <settings defaultResolver="files"/>
  <resolvers>
    <chain name="files" returnFirst="true">
      <ibiblio name="deployed" m2compatible="true" root="file://$repository"/>
      <ibiblio name="central" m2compatible="true" root="file://$HOME/.m2/repository"/>
    </chain>
  </resolvers>
</ivysettings>
END

# Two Spark homes that may be written to: one as it came, and one with our jar in jars/.
for home in stock-home home-with-jar; do
  mkdir -p $home/jars
  cp -r "$stock_home/bin" $home/
  ln -s "$stock_home/python" $home/
  ln -s "$stock_home"/jars/* $home/jars/
  touch $home/RELEASE
done
cp "$jar" home-with-jar/jars/
cp -r conf fleet-conf
echo "spark.plugins.defaultList io.spillpack.spark.SpillpackPlugin" >>fleet-conf/spark-defaults.conf

# The same jar as if it were the next release.
descriptor=META-INF/maven/io.spillpack/spillpack-spark/pom.properties
mkdir -p "$(dirname $descriptor)"
echo version=99.0.0 >$descriptor
cp "$jar" next.jar
jar --update --file next.jar $descriptor

# submit WAY ARGUMENT...: runs spark-submit with the jar installed in that way. Prints the job's
# output, keeps it in `output`, and shows Spark's log only on failure.
submit() {
  local way=$1 home=$PWD/stock-home conf=$PWD/conf options=("${plugin[@]}")
  shift
  echo "--- $way: $(grep -oE '\w+\.(py|jar)' <<<"$*")"
  case $way in
    --jars) options+=(--jars "$jar") ;;
    --packages) options+=(--packages "io.spillpack:spillpack-spark:$(basename "$(dirname "$jar")")") ;;
    jars/) home=$PWD/home-with-jar conf=$PWD/fleet-conf options=(--conf spark.plugins=) ;;
    gone) options=() ;;
  esac
  rm -rf events && mkdir events
  SPARK_HOME=$home SPARK_CONF_DIR=$conf timeout 600 "$home/bin/spark-submit" "${options[@]}" "$@" >output 2>log ||
    { tail -n 60 log output && exit 1; }
  grep -v '^::' output | cut -c 1-150 || true
}

check_example() {
  submit "$@" "$checkout/examples/spark/spilling_join.py"
  expect "the right totals" test "$(grep -cE '^(north|east|south|west): 225000 sold$' output)" = 4
  expect "a summary in the log" grep -q 'Spillpack summary' log
  python "$checkout/it/install/check_event_log.py" events
}

check_traps() {
  rm -rf written
  submit "$1" --class ClassLoaderTraps traps.jar
  expect "a replica on the idle executor" grep -qx 'replicas: 2' output
  expect "rows and a broadcast on the common pool" grep -qxF 'common pool: [0, 1, 2] shared' output
}

# The Master, the Worker and its shuffle service have no Spillpack.
check_dynamic_allocation() (
  export SPARK_HOME=$PWD/stock-home
  servers=()
  trap 'kill "${servers[@]}"; wait' EXIT
  "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.master.Master >master.log 2>&1 &
  servers+=($!)
  timeout 300 bash -c 'until grep -q "state: ALIVE" master.log; do sleep 0.1; done'
  SPARK_WORKER_OPTS=-Dspark.shuffle.service.enabled=true "$SPARK_HOME/bin/spark-class" \
    org.apache.spark.deploy.worker.Worker --cores 1 --memory 1g spark://127.0.0.1:7077 >worker.log 2>&1 &
  servers+=($!)
  submit --jars --master spark://127.0.0.1:7077 \
    --conf spark.shuffle.service.enabled=true --conf spark.shuffle.readHostLocalDisk=false \
    --conf spark.dynamicAllocation.enabled=true --conf spark.dynamicAllocation.shuffleTracking.enabled=false \
    --conf spark.dynamicAllocation.initialExecutors=1 --conf spark.dynamicAllocation.executorIdleTimeout=2s \
    "$checkout/it/install/dynamic_allocation.py"
  expect "that shuffle to be Spillpack's" grep -q 'Spillpack summary: Spillpack saved an estimated [1-9]' log
)

javac -proc:none -nowarn -cp "$stock_home/jars/*" -d traps "$checkout/it/install/ClassLoaderTraps.java"
jar --create --file traps.jar -C traps .

check_example --packages
expect "--packages to fetch our jar and nothing else" test "$(find ivy/jars -type f | wc -l)" = 1
check_traps --jars
check_dynamic_allocation
submit jars/ --master 'local-cluster[1,1,1024]' --jars next.jar "$checkout/it/install/streaming_restart.py" stream on
expect "the fleet's plugin, though the job has a list of its own" \
  grep -qF "Spillpack is on: Version $(basename "$(dirname "$jar")") started" log
expect "one warning" test "$(grep -c 'WARN.*Two releases .* is used, and 99.0.0 in .*next.jar is not' log)" = 1
submit gone --master 'local[1]' "$checkout/it/install/streaming_restart.py" stream gone
submit --jars --master 'local[1]' "$checkout/it/install/grouped_pandas.py"
expect "its sorts to have spilled" grep -qE '"spillpack.sort.runs","Update":"?[1-9]' events/*
if $FULL; then
  check_example jars/ --driver-class-path "$PWD/next.jar" --conf "spark.executor.extraClassPath=$PWD/next.jar"
  expect "the release that was put first" grep -q 'Spillpack is on: Version 99.0.0' log
  check_example --jars
  check_example jars/
  check_traps --packages
  check_traps jars/
fi
