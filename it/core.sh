#!/usr/bin/env bash
# The core under faults and load: real full, read-only and noexec file systems, sizes past 4 GiB,
# crowds of threads on two JDKs, and the jar on Java 11.
source it/support/lib.sh

core_tests() {
  maven --quiet --projects common-codec surefire:test -Dtest="$1" "${@:2}"
}

# Runs in a mount namespace of its own, so that the mounts end with it.
with_faulty_disks() {
  local mounts=$1
  mkdir "$mounts"/{small,read-only,noexec}
  mount -t tmpfs -o size=1m tmpfs "$mounts/small"
  mount -t tmpfs -o ro tmpfs "$mounts/read-only"
  mount -t tmpfs -o noexec tmpfs "$mounts/noexec"
  core_tests DiskFaultIT,NativeLibraryFailureTest \
    -Dsmall.dir="$mounts/small" -Dread-only.dir="$mounts/read-only" -Dnoexec.dir="$mounts/noexec"
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
as_root=()
((EUID == 0)) || as_root=(--map-root-user)
export -f maven core_tests with_faulty_disks
unshare --mount "${as_root[@]}" bash -ec 'with_faulty_disks "$@"' bash "$scratch"

java11=$(jdk_home 11)
java17=$(jdk_home 17)
java25=$(jdk_home 25)
core_tests LargeDataIT,LoadIT -DargLine=-Xmx1g -Dchild.java.home="$java17"
core_tests 'LoadIT#threads*' -Dchild.java.home="$java25"

jar=$(realpath common-codec/target/spillpack-codec-*[0-9].jar)
core_tests LibraryPageTest -Dchild.java.home="$java11" -Dchild.jar="$jar"

if [[ $FULL == true ]]; then
  core_tests BufFileModelTest -Dseeds=300
  core_tests 'DamageTest#*OtherLayouts*' -DeverySpecimen -DargLine=-Xmx128m
fi
