# shellcheck shell=bash disable=SC2154 # part is set by bench/run.
# streaming jobs on Flink against stock: bytes, throughput and latency (needs Linux and iproute2)
# It takes a codec in place of auto, and then any of the names in StreamingQuery in place of all.
rerun_in_namespace --net "$@"

ip link set lo up
tables=$(mktemp)
trap 'rm -f "$tables"' EXIT
plugin=(flink-plugin/target/spillpack-flink-*.jar)
"${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xms2g -Xmx2g -XX:+UseParallelGC -XX:+AlwaysPreTouch \
  --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED \
  -cp "bench/flink/target/classes:${plugin[0]}:$(cat bench/flink/target/class-path)" \
  io.spillpack.harness.flink.streaming.NetworkBenchmark "$tables" "${@:-auto}"
run_class io.spillpack.benchmarks.MarkdownReport "$part" "Flink's network" "$tables"
