#!/usr/bin/env bash
# With FULL only: runs one job with and without the Spark plugin under Spark Connect, under Comet,
# and on YARN with the external shuffle service and push-based shuffle.
source it/support/lib.sh

$FULL || exit 0

need_debian iproute2
need_conda spark-connect python=3.12 pyspark=4.1.2 grpcio grpcio-status googleapis-common-protos zstandard
# Maven Central has YARN's shuffle service only for Spark 3.5.5. It serves newer Sparks too.
for artifact in org.apache.datafusion:comet-spark-spark4.1_2.13:1.2.0 \
  org.apache.spark:spark-{network-yarn,network-shuffle,network-common,common-utils}_2.12:3.5.5 \
  org.apache.hadoop:hadoop-client-minicluster:3.4.2 org.bouncycastle:bc{prov,pkix,util}-jdk18on:1.78.1 \
  javax.xml.bind:jaxb-api:2.2.11 javax.activation:activation:1.1.1 junit:junit:4.13.2; do
  maven --quiet --non-recursive dependency:copy -Dartifact="$artifact" -DoutputDirectory="$TOOLS/platforms"
done

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# These servers listen on every address and on fixed ports, so they get a network of their own.
unshare=(unshare --net --uts)
((EUID == 0)) || unshare+=(--map-root-user)
"${unshare[@]}" bash "$checkout/it/platforms/run.sh" "$checkout"
