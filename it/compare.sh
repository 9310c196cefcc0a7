#!/usr/bin/env bash
# Runs `spillpack compare` on the shuffle and spill files of a real Spark and a real Flink. What it
# reports for a codec must be what the engine wrote under that codec, whichever files it was given.
source it/support/lib.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export JAVA_OPTS=-XX:TieredStopAtLevel=1

spark=$(cat bench/spark/target/class-path)
javac -J"$JAVA_OPTS" -proc:none -cp "$spark" -d "$scratch" it/compare/LeaveFiles.java
SPARK_LOCAL_IP=127.0.0.1 java "$JAVA_OPTS" -Xmx1g -Djava.io.tmpdir="$scratch" \
  --add-opens=java.base/{java.nio,sun.nio.ch,java.lang.invoke}=ALL-UNNAMED \
  -cp "$scratch:$spark" LeaveFiles "$scratch" >"$scratch/log" 2>&1 || { grep -v " INFO " "$scratch/log"; exit 1; }

# reported CODEC: prints the bytes in that row of the table.
reported() {
  awk -v codec="$1" 'index($0, codec " ") == 1 { gsub(",", ""); print $(NF - 2) }' "$scratch/table"
}

for given in lz4 zstd; do
  bin/spillpack compare --rounds 0 "$scratch/$given" | tee "$scratch/table"
  for codec in lz4 zstd; do
    written=$(cat "$scratch/$codec"/{shuffle_*.data,temp_local_*} | wc -c)
    expect "stock $codec at Spark's $written bytes" test "$(reported "stock $codec")" = "$written"
  done
  expect "auto below stock zstd" test "$(reported auto)" -lt "$(reported "stock zstd")"
done

# From the files of a stock Flink it must foretell what Flink writes with the plugin.
flink=$(cat bench/flink/target/class-path)$(printf ':%s' bench/{flink,common}/target/classes flink-plugin/target/spillpack-flink-*[0-9].jar)
codecs=(LZ4 SPILLPACK)
! $FULL || codecs+=(ZSTD NONE)
javac -J"$JAVA_OPTS" -proc:none -cp "$flink" -d "$scratch" it/compare/LeaveFlinkFiles.java
java "$JAVA_OPTS" -Xmx1g -Djava.io.tmpdir="$scratch" --add-opens=java.base/{java.lang,java.util}=ALL-UNNAMED \
  -cp "$scratch:$flink" LeaveFlinkFiles "$scratch" "${codecs[@]}" >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }

# foretold DATA COLUMN FILE...: that line and column of the table is within 2% of the files' size.
foretold() {
  awk -v data="$1" -v column="$2" -v written="$(cat "${@:3}" | wc -c)" '
    index($0, data " ") == 1 { gsub(",", ""); ratio = $(NF - 5 + column) / written }
    END { exit !(ratio > 0.98 && ratio < 1.02) }' "$scratch/table"
}

for given in "${codecs[@]}"; do
  bin/spillpack compare --rounds 0 "$scratch/$given" | tee "$scratch/table"
  expect "the shuffle under LZ4" foretold "Flink shuffles" 1 "$scratch"/LZ4/*.data
  ! $FULL || expect "the shuffle under ZSTD" foretold "Flink shuffles" 2 "$scratch"/ZSTD/*.data
  expect "the shuffle under Spillpack" foretold "Flink shuffles" 3 "$scratch"/SPILLPACK/*.data
  # What spills differs a little from run to run, so spills are held against their own run.
  case $given in
    SPILLPACK) spills=("Flink spills" 3) ;;
    NONE) spills=("Flink raw spills" 1) ;;
    *) spills=("Flink spills" 1) ;;
  esac
  expect "the spills under $given" foretold "${spills[@]}" "$scratch/$given"/*.channel
done

# inspected CODEC: prints the totals for the largest of the shuffle files.
inspected() {
  bin/spillpack inspect --summary "$(du --bytes "$scratch/$1"/*.data | sort -n | tail -1 | cut -f2)"
}
expect "inspect to read Flink's LZ4" grep -Pzq '(?s)\nLZ4 +[1-9].*no damage found' <(inspected LZ4)
expect "inspect to read the plugin's frames" grep -Pzq '(?s)\nrows +[1-9].*every checksum matches' <(inspected SPILLPACK)
