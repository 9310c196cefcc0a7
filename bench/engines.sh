# shellcheck shell=bash disable=SC2154 # build, docs and part are set by bench/run.
# Shared by the parts that run whole engines. They all take these options:
#
#   --engines spark,flink-1.20.3   each in the usual version, or in the one given
#   --workloads A,lineitem,Q9      or all: A, B, C, lineitem, Q3, Q5, Q9, Q10 and Q18
#   --scale 4                      as for ./demo
#   --warm-ups 2                   runs of each trial that do not count
#   --rounds 5

# build_engines OPTION...: builds the jars, and the harness for each version that --engines names.
build_engines() {
  $build || return 0
  local engines=() engine versions
  while (($# > 1)); do
    [[ $1 != --engines ]] || IFS=, read -ra engines <<<"$2"
    shift
  done
  maven --quiet -Dmaven.test.skip --projects bench/benchmarks,bench/spark,bench/flink --also-make package >&2
  for engine in "${engines[@]}"; do
    [[ $engine == spark-* || $engine == flink-* ]] || continue
    versions=("-D${engine%%-*}.version=${engine#*-}")
    [[ $engine != spark-3.* ]] || versions+=(-Dscala.binary.version=2.12)
    maven --quiet -Dother.version "${versions[@]}" --projects "bench/${engine%%-*}" --also-make compile >&2
  done
  build=false
}

# build_with_comet: builds for the newest Spark that Comet runs on, and sets $comet to a Java option
# that names Comet's jar.
build_with_comet() {
  build_engines --engines spark-4.1.4
  maven --quiet --non-recursive dependency:copy -DoutputDirectory="$TOOLS/platforms" \
    -Dartifact=org.apache.datafusion:comet-spark-spark4.1_2.13:1.2.0 >&2
  # shellcheck disable=SC2034 # The parts use it.
  comet=-Dcomet.jar=$TOOLS/platforms/comet-spark-spark4.1_2.13-1.2.0.jar
}

# run_engines TITLE OPTION...
run_engines() {
  build_engines "${@:2}"
  run_class -Djava.io.tmpdir="${TMPDIR:-/tmp}" io.spillpack.benchmarks.EndToEnd "$part" "$@"
}

# rerun_in_namespace FLAG OPTION...: starts this part again under `unshare FLAG`, unless it is there
# already. What it then does to its network or its mounts, no other process sees.
rerun_in_namespace() {
  [[ ${SPILLPACK_NAMESPACE:-} != "$1" ]] || return 0
  build_engines "${@:2}"
  local unshare=(unshare "$1") run=(bench/run --no-build)
  ((EUID == 0)) || unshare+=(--map-root-user)
  ! $docs || run+=(--docs)
  SPILLPACK_NAMESPACE=$1 exec "${unshare[@]}" "${run[@]}" "$part" "${@:2}"
}
