#!/usr/bin/env bash
# Tests the Flink plugin's built jar where `mvn verify` does not: on other Flinks, on JDK 25, under
# each codec, against stock Flink on TPC-H and random schemas, and on a Flink that is too old.
source it/support/lib.sh

REPORTS=flink-plugin/target/failsafe-reports

# `mvn verify` starts its JVMs faster with the simplest compiler and collector. Users run these.
AS_USERS_RUN_IT=-XX:+UseG1GC

# The plugin hooks into the runtime alone. Not every repository has the SQL planner of these patches,
# so their runtime gets that of an earlier patch.
declare -A TABLE_VERSIONS=([1.20.5]=1.20.3 [2.0.2]=2.0.0 [2.1.3]=2.1.1)

# suites FLINK JDK SUITE...: a suite is a class, a pattern of classes, or Class#method. Nothing is
# built, but Maven must pass the phase `compile`, or it would look for the codec in a repository.
# It goes on after a failure, since the whole matrix takes too long to repeat.
failed=()
suites() {
  local suite report run="Flink $1, JDK $2, codec ${SPILLPACK_TEST_CODEC:-auto}: ${*:3}"
  echo "--- $run"
  rm -rf $REPORTS
  maven --projects flink-plugin --also-make compile failsafe:integration-test failsafe:verify \
    -Dmaven.main.skip -Dmaven.resources.skip -Dmdep.skip -DskipITs \
    -Dflink.version="$1" -Dflink.table.version="${TABLE_VERSIONS[$1]:-$1}" \
    -Djvm="$(jdk_home "$2")/bin/java" -Dflink.suites="$(IFS=, && echo "${*:3}")" \
    ${JVM_OPTIONS:+"-Dflink.test.options=$JVM_OPTIONS"} || { failed+=("$run") && return; }
  # Maven is content if any one of the names matches a test.
  for suite in "${@:3}"; do
    report="TEST-*.${suite%#*}.xml"
    [[ $suite == *#* ]] || suite+='#'
    expect "a test of $suite to run" \
      grep --recursive --quiet --include="$report" "<testcase name=\"${suite#*#}" $REPORTS
  done
}

if [[ $FULL == true ]]; then
  suites 1.20.3 17 '*IT' DifferentialCheck
  JVM_OPTIONS=$AS_USERS_RUN_IT suites 2.3.0 25 '*IT'
  JVM_OPTIONS=$AS_USERS_RUN_IT suites 2.3.0 17 DifferentialCheck
  suites 2.2.1 17 '*IT'
  suites 2.3.0 17 NetworkProcessesCheck
  suites 1.20.3 17 NetworkProcessesCheck#aJobSurvivesDamageBothWaysAndALostTaskManagerWhoseSuccessorIsStock \
    NetworkProcessesCheck#aCheckpointOfAJobUnderTlsIsRestoredOnStockAtAnotherParallelism
  # With those above, the first and the newest patch of each line. Private fields change in patches.
  for version in 1.20.0 1.20.5 2.0.0 2.0.2 2.1.0 2.1.3 2.2.0; do
    suites $version 17 HashJoinIT#spills ShuffleTypesIT RemoteTierIT StoredBuffersIT '*DamageIT' AsStockIT \
      NetworkIT#anUnalignedCheckpointIsRestoredOnStockAtAnotherParallelism
  done
  suites 1.19.3 17 UnsupportedFlinkCheck
  # The other suites choose their own codecs, or test what is the same under all.
  for codec in rows zstd lz4 snappy pglz none; do
    for version in 1.20.3 2.3.0; do
      SPILLPACK_TEST_CODEC=$codec suites $version 17 HashJoinIT OtherSpillsIT ShuffleIT DamageIT \
        ShuffleDamageIT#sortShuffle
    done
  done
else
  suites 1.20.3 17 HashJoinIT#spills ChannelIT SpillFailureIT ShuffleTypesIT ShuffleBufferIT RemoteTierIT \
    '*DamageIT' WayBackIT AsStockIT DryRunIT#theSortShufflesFileIsStocksByteForByte \
    MetricsIT#aJobsFiguresOutliveItInFlinksOwnClasses StartupIT#partitionsAreStillKeptForJobRecovery
  suites 1.20.3 17 NetworkProcessesCheck
  JVM_OPTIONS=$AS_USERS_RUN_IT suites 2.3.0 25 DifferentialCheck ChannelIT \
    ShuffleTypesIT#hybridShuffle ZstdNeighbourIT#inAJobsJar
fi
((${#failed[@]} == 0)) || { printf 'FAILED: %s\n' "${failed[@]}" >&2 && exit 1; }
