#!/usr/bin/env bash
# Runs the Flink plugin on a real standalone cluster on loopback, installed as docs/flink.md says:
# SQL from the client, `flink run`, a TaskManager killed in mid-spill, and TaskManagers without it.
source it/support/lib.sh
source it/support/flink-home.sh

ROWS=40000
export JDK_JAVA_OPTIONS=-XX:TieredStopAtLevel=1
need_debian curl jq
scratch=$(mktemp -d)
started=()

stop_all() {
  ((${#started[@]} > 0)) || return 0
  kill -KILL "${started[@]}" 2>/dev/null || true
  wait "${started[@]}" 2>/dev/null || true
  started=()
}
trap 'stop_all; rm -rf "$scratch"' EXIT

fail() {
  tail -n 40 "$work"/*.log >&2
  echo "FAILED: $*" >&2
  exit 1
}

# await DESCRIPTION COMMAND...
await() {
  local deadline=$((SECONDS + 240))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail "waited in vain for $1"
    sleep 0.2
  done
}

rest() {
  curl --silent --fail --noproxy '*' "http://127.0.0.1:$rest_port$1"
}

has_task_managers() {
  rest /overview | jq --exit-status ".taskmanagers == $1 and .\"slots-available\" == $1"
}

# total NAME: prints one of the plugin's totals, summed over the TaskManagers.
total() {
  rest "/taskmanagers/metrics?agg=sum&get=Status.spillpack.$1" | jq --exit-status '.[0].sum'
}

# start SCRIPT NAME [VARIABLE=VALUE...]: the script ends in an exec, so its id is the JVM's.
start() {
  env "${@:3}" "$home/bin/$1.sh" start-foreground >"$work/$2.log" 2>&1 &
  started+=($!)
}

# kill_task_manager ID: kills one that this script started.
kill_task_manager() {
  [[ " ${started[*]} " == *" $1 "* ]] || fail "process $1 is not one of ours"
  kill -KILL "$1"
  wait "$1" 2>/dev/null || true
  mapfile -t started < <(printf '%s\n' "${started[@]}" | grep -vx "$1")
}

expect_rows_in() {
  cat "$work/$1"/part-* | sort -n | cmp - "$scratch/expected" || fail "wrong rows from $1"
}

expect_log() {
  await "a TaskManager to log '$1'" grep -E "$1" "$work/first.log" "$work/second.log"
}

# run_job NAME hang|finish OPTION...
run_job() {
  mkdir "$work/$1"
  timeout 240 "$home/bin/flink" run "${@:3}" --class io.spillpack.flink.StandaloneJob \
    "$scratch/job.jar" "$work/$1" "$ROWS" "$2" >"$work/$1.log" 2>&1
}

configure_flink() {
  cat >>"$home/conf/config.yaml" <<EOF

io.tmp.dirs: $work
web.tmpdir: $work
jobmanager.rpc.port: 0
rest.bind-port: 0
taskmanager.memory.managed.size: 2m
execution.batch.adaptive.auto-parallelism.enabled: false
heartbeat.interval: 1 s
heartbeat.timeout: 4 min
pekko.ask.timeout: 2 min
metrics.fetcher.update-interval: 100 ms
EOF
  cp -r "$home/lib" "$work/stock-lib"
  cp -r "$home/conf" "$work/stock-conf"
}

install_plugin() {
  cp flink-plugin/target/spillpack-flink-*[0-9].jar "$home/lib"
  awk '/^```yaml/ { inside = 1; next } inside && /^```/ { exit } inside' docs/flink.md \
    >>"$home/conf/config.yaml"
}

# expect_check STATUS TEXT...
expect_check() {
  local status=0 text
  bin/spillpack check "$home" >"$work/check.log" 2>&1 || status=$?
  ((status == $1)) || fail "spillpack check ended with $status"
  for text in "${@:2}"; do
    grep -qF "$text" "$work/check.log" || fail "spillpack check did not say '$text'"
  done
}

# expect_check_with SETTINGS STATUS TEXT...: checks a configuration that holds only these lines.
expect_check_with() {
  mkdir -p "$work/other-conf"
  echo "$1" >"$work/other-conf/config.yaml"
  FLINK_CONF_DIR=$work/other-conf expect_check "${@:2}"
}

check_command() {
  local nested='shuffle-service-factory: {class: io.spillpack.flink.SpillpackShuffleServiceFactory}'
  expect_check 0 "The plugin fits Flink $FLINK_VERSION" 'Spillpack is ready'
  expect_check_with "$nested"$'\nspillpack: {codec: gzip}' 1 'names Spillpack' "Invalid value 'gzip'"
  expect_check_with "$nested"$'\nspillpack: {network: {codec: snappy}}' 1 "Invalid value 'snappy' for spillpack.network.codec"
  expect_check_with "$nested"$'\nspillpack: {dry-run: true, network.codec: lz4}' 0 'between TaskManagers under lz4'
  expect_check_with "$nested"$'\nspillpack.dry-run: true' 0 'Spillpack is ready'
  expect_check_with "$nested"$'\n'"$nested" 1 'Flink cannot read its configuration' 'duplicate key'
}

start_cluster() {
  local rpc_port conf
  start jobmanager jobmanager
  await "the JobManager" grep 'Rest endpoint listening' "$work/jobmanager.log"
  rpc_port=$(grep -m1 -oP 'Actor system started at \S+:\K\d+' "$work/jobmanager.log")
  rest_port=$(grep -m1 -oP 'Rest endpoint listening at \S+:\K\d+' "$work/jobmanager.log")
  for conf in "$home/conf" "$work/stock-conf"; do
    sed -i -e "s/^jobmanager.rpc.port: 0/jobmanager.rpc.port: $rpc_port/" \
      -e "s/^rest.bind-port: 0/rest.port: $rest_port/" "$conf/config.yaml"
  done
  start taskmanager first
  start taskmanager second
  await "two TaskManagers" has_task_managers 2
}

join_into() {
  cat <<EOF
CREATE TABLE \`$1\` (id BIGINT, payload STRING) WITH (
  'connector' = 'filesystem', 'path' = '$work/$1', 'format' = 'csv', 'csv.disable-quote-character' = 'true');
INSERT INTO \`$1\`
SELECT /*+ SHUFFLE_HASH(s) */ r.id, s.payload FROM numbers r JOIN payloads s ON r.id = s.id;
EOF
}

check_sql_client() {
  cat >"$work/join.sql" <<EOF
SET 'execution.runtime-mode' = 'batch';
SET 'parallelism.default' = '2';
SET 'table.dml-sync' = 'true';
CREATE TABLE numbers (id BIGINT) WITH (
  'connector' = 'datagen', 'number-of-rows' = '$ROWS', 'rows-per-second' = '1000000000',
  'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '$ROWS');
CREATE VIEW payloads AS SELECT id, REPEAT(CAST(id AS STRING) || '-', 30) AS payload FROM numbers;
$(join_into by_default)
SET 'spillpack.enabled' = 'false';
$(join_into gone_back)
EOF
  HOME=$work timeout 400 "$home/bin/sql-client.sh" \
    --history "$work/history" --file "$work/join.sql" >"$work/sql.log" 2>&1 || fail "the SQL client"
  expect_rows_in by_default
  expect_rows_in gone_back
  expect_log 'Task .* spilled .* blocks \{.*(rows|zstd)='
  [[ $(grep -ohP 'of job \K\w+(?= spilled)' "$work"/{first,second}.log | sort -u | wc -l) == 1 ]] ||
    fail "the job that went back still spilled through Spillpack"
  ! grep 'Spillpack, job' "$work"/{first,second}.log || fail "a job was warned"
  await "the totals over REST" has_totals
  [[ $(total spill.fallbacks) == 0 && $(total shuffle.fallbacks) == 0 ]] || fail "the row encoder failed"
}

has_totals() {
  total spill.storedBytes | jq --exit-status '. > 0' && total shuffle.storedBytes | jq --exit-status '. > 0'
}

check_killed_task_manager() {
  local client
  run_job killed hang -Dspillpack.codec=snappy -Drestart-strategy.type=fixed-delay \
    -Drestart-strategy.fixed-delay.attempts=20 &
  client=$!
  await "the sort to spill" test -s "$work/killed/.victim"
  [[ -n $(find "$work" -name '*.channel' -size +0 -print -quit 2>/dev/null) ]] || fail "no spill is on disk"
  kill_task_manager "$(cat "$work/killed/.victim")"
  wait "$client" || fail "the job did not recover"
  expect_rows_in killed
  expect_log 'Task Keyed Reduce.* spilled .* blocks \{.*snappy='
}

check_mixed_cluster() {
  await "the killed TaskManager to be missed" has_task_managers 1
  start taskmanager no-jar FLINK_CONF_DIR="$work/stock-conf" FLINK_LIB_DIR="$work/stock-lib"
  await "a TaskManager without the jar" has_task_managers 2
  ! run_job refused finish || fail "a TaskManager without the jar read frames"
  grep -q SpillpackIsMissingOnThisTaskManager "$work/refused.log" || fail "the failure does not say why"

  await "free slots" has_task_managers 2
  run_job rolling finish -Dspillpack.shuffle.codec=stock || fail "the way to roll the plugin out"
  expect_rows_in rolling

  kill_task_manager "${started[-1]}"
  await "the killed TaskManager to be missed" has_task_managers 1
  start taskmanager not-configured FLINK_CONF_DIR="$work/stock-conf"
  await "a TaskManager that has only the jar" has_task_managers 2
  ! run_job unswitched finish || fail "a TaskManager without the setting read frames"
  grep -q 'not switched on in this TaskManager' "$work/unswitched.log" || fail "the failure does not say why"
}

awk -v rows=$ROWS 'BEGIN { for (n = 1; n <= rows; n++) { s = ""; for (i = 0; i < 30; i++) s = s n "-"; print n "," s } }' \
  >"$scratch/expected"
(cd flink-plugin/target/test-classes && jar --create --file "$scratch/job.jar" io/spillpack/flink/StandaloneJob*.class)

work=$scratch/cluster
home=$work/flink
copy_flink_home "$home"
configure_flink
expect_check 1 'plugin is missing' 'not switched on'
install_plugin
check_command
start_cluster
for check in sql_client killed_task_manager mixed_cluster; do
  "check_$check"
  echo "Standalone Flink: $check passed at $SECONDS s"
done
