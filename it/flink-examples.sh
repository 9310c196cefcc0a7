#!/usr/bin/env bash
# Runs the example SQL script and DataStream jobs through Flink's own clients, each of which starts
# a cluster inside its JVM.
source it/support/lib.sh
source it/support/flink-home.sh

home=$(mktemp -d)
trap 'status=$?; ((status == 0)) || tail -n 40 "$home"/output "$home"/log/*; rm -rf "$home"' EXIT

copy_flink_home "$home"
mkdir "$home/tmp"
cp flink-plugin/target/spillpack-flink-*.jar "$home/lib"
cat >>"$home/conf/config.yaml" <<END

shuffle-service-factory.class: io.spillpack.flink.SpillpackShuffleServiceFactory
taskmanager.memory.managed.size: 8m
execution.target: local
END
export JVM_ARGS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir=$home/tmp"

timeout 600 "$home/bin/sql-client.sh" --history "$home/history" --file examples/flink/spilling-join.sql >"$home/output" 2>&1
expect "the join's answer" grep -E '200000 \| +9900000 \| +256 ' "$home/output"
expect "the join to spill rows" grep -hE ' spilled .*blocks .*rows=' "$home"/log/*.log

rm "$home"/log/*
timeout 600 "$home/bin/flink" run --class io.spillpack.examples.flink.VisitsByPage \
  examples/flink/target/spillpack-examples-flink-*.jar >"$home/output" 2>&1
expect "the visits of five pages" test "$(grep -cE '^/products/[0-4]: 200000 visits$' "$home/output")" = 5
expect "the sort to spill under the job's codec" grep -hE ' spilled .*blocks \{zstd=' "$home"/log/*.log

rm "$home"/log/*
timeout 600 "$home/bin/flink" run -Dspillpack.network.codec=auto -Dminicluster.number-of-taskmanagers=2 \
  -Dtaskmanager.numberOfTaskSlots=1 -Dtaskmanager.bind-host=127.0.0.1 -Dtaskmanager.host=127.0.0.1 \
  --parallelism 2 --class io.spillpack.examples.flink.HighestBids \
  examples/flink/target/spillpack-examples-flink-*.jar >"$home/output" 2>&1
expect "the winners of five auctions" test "$(grep -cE '^auction [0-4] went for 1000$' "$home/output")" = 5
expect "a compressed connection" grep -hE 'Spillpack sends to .* with the codec auto' "$home"/log/*.log
