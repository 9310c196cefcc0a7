# shellcheck shell=bash
# Gives a step a Flink installation as users download it.

FLINK_VERSION=2.1.0

# copy_flink_home DIRECTORY: makes a home for a step to change. Its jars are links to one copy.
copy_flink_home() {
  local original=$TOOLS/flink-$FLINK_VERSION/home
  need_conda "flink-$FLINK_VERSION" --no-deps apache-flink{,-libraries}="$FLINK_VERSION"
  exclusively assemble_flink_home "$original"
  mkdir -p "$1"/{log,plugins}
  cp --recursive "$original"/{bin,conf} "$1"
  cp --recursive --symbolic-link "$original"/{lib,opt} "$1"
}

# conda-forge has the distribution in two packages, and Maven Central the one jar that they lack.
assemble_flink_home() {
  local packages=${1%/*} home=$1.partial
  [[ ! -d $1 ]] || return 0
  rm -rf "$home"
  mkdir -p "$home"/{lib,opt}
  cp --recursive "$(dirname "$(find "$packages" -path '*/pyflink/conf' -print -quit)")"/{bin,conf} "$home"
  chmod +x "$home"/bin/*
  find "$packages" -path '*/pyflink/*' -name bash-java-utils.jar -exec cp {} "$home/bin" \;
  find "$packages" -path '*/pyflink/lib/*.jar' -exec ln -sf {} "$home/lib" \;
  find "$packages" -path '*/pyflink/opt/*.jar' -exec ln -sf {} "$home/opt" \;
  maven --quiet --non-recursive dependency:copy -DoutputDirectory="$home/opt" \
    -Dartifact="org.apache.flink:flink-sql-gateway:$FLINK_VERSION"
  mv "$home" "$1"
}
