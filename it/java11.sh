#!/usr/bin/env bash
# Runs the shipped jars on Java 11: the command line's archive, and a spilling join in Spark 3.5 and
# in Flink 1.20, whose jobs are programs in it/java11 because the suites need Java 17.
source it/support/lib.sh

java11=$(jdk_home 11)
checkout=$PWD
work=$(mktemp -d)
trap 'status=$?; ((status == 0)) || tail -n 40 "$work/output"; rm -rf "$work"' EXIT
options=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir="$work")

# check_join ENGINE PROGRAM MAVEN_OPTION...: nothing is built. Maven must still pass the phase
# `compile`, or it would look for the codec in a repository.
check_join() {
  local jar
  jar=$(realpath "$1-plugin/target/spillpack-$1"-*[0-9].jar)
  maven --quiet --projects "$1-plugin" --also-make compile dependency:build-classpath "${@:3}" \
    -Dmaven.main.skip -Dmaven.resources.skip -DexcludeGroupIds=io.spillpack -Dmdep.outputFile="$work/$1"
  # The answer has a file of its own, since another thread's log could land in the middle of its line.
  (cd "$work" && SPARK_LOCAL_IP=127.0.0.1 timeout 600 "$java11/bin/java" "${options[@]}" \
    -cp "$jar:$(cat "$1")" "$checkout/it/java11/$2.java" >answer 2>output)
  expect "the answer of $1's join" diff <(echo 'answer 200010000') "$work/answer"
  expect "no failure of the row encoder" test "$(grep -c 'row encoder failed' "$work/output")" = 0
}

tar --extract --file cli/target/spillpack-cli-*-bin.tar.gz --directory "$work" --strip-components=1
spillpack() {
  JAVA_HOME=$java11 JAVA_OPTS=${options[*]} "$work/bin/spillpack" "$@"
}
spillpack decompress common-codec/src/test/resources/golden/method-rows.spk "$work/rows" 2>"$work/output"
spillpack compress "$work/rows" "$work/rows.spk"
expect "the command line to store rows" grep -qw rows <(spillpack inspect - <"$work/rows.spk")
expect "the rows back" cmp "$work/rows" <(spillpack decompress "$work/rows.spk" -)
# This fails unless each codec gives back what it took.
spillpack compare --rounds 0 "$work/rows.spk" >"$work/output"

check_join spark SparkJoin -Dspark.version=3.5.10 -Dscala.binary.version=2.12
expect "Spark to spill rows" grep -E 'Spillpack summary: .* spill [0-9].* blocks .*rows [1-9]' "$work/output"

check_join flink FlinkJoin -Dflink.version=1.20.3
expect "Flink to spill rows" grep -E ' spilled .*blocks .*rows=' "$work/output"
