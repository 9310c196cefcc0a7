#!/usr/bin/env bash
# Checks what a release publishes. Arguments: a checkout, and the repository that it was deployed to.
# shellcheck source=it/support/lib.sh
source "$1/it/support/lib.sh"

checkout=$1
artifacts=$2/io/spillpack
version=$(basename "$artifacts"/spillpack-codec/*/)

# published MODULE SUFFIX: prints the path of one of a module's artifacts.
published() {
  echo "$artifacts/spillpack-$1/$version/spillpack-$1-$version$2"
}

# lacking_sources MODULE: prints the files that the jar was compiled from and the source jar lacks.
lacking_sources() {
  local classes
  mapfile -t classes < <(zipinfo -1 "$(published "$1" .jar)" | sed -n 's/^\(io\/.*\)\.class$/\1/p')
  javap -J-XX:TieredStopAtLevel=1 -cp "$(published "$1" .jar)" "${classes[@]}" |
    sed -n 's/^Compiled from "\(.*\)"$/\1/p' | sort --unique >compiled
  expect "classes in the jar of $1" test -s compiled
  comm -23 compiled <(zipinfo -1 "$(published "$1" -sources.jar)" | sed 's,.*/,,' | sort --unique)
}

expect "only the published modules" test "$(cd "$artifacts" && echo *)" = \
  "spillpack-cli spillpack-codec spillpack-flink spillpack-parent spillpack-spark"

for module in codec spark flink cli; do
  jar=$(published $module .jar)
  expect "a POM and a jar for $module" test -s "$(published $module .pom)" -a -s "$jar"
  lacking=$(lacking_sources $module)
  expect "the source jar of $module to hold $lacking" test -z "$lacking"
  expect "a module name for $module" grep -q "^Automatic-Module-Name: spillpack\.${module}[[:space:]]" \
    <(unzip -p "$jar" META-INF/MANIFEST.MF)
  expect "$module to load as a module" java --module-path "$jar" --add-modules "spillpack.$module" --version >/dev/null
done
for module in codec spark flink cli; do
  expect "the Javadoc of $module" grep -q '^io/spillpack/.*/[A-Z].*\.html$' <(zipinfo -1 "$(published $module -javadoc.jar)")
done
for module in spark flink; do
  expect "the $module POM not to depend on the codec that its jar holds" \
    test "$(grep -c spillpack-codec < <(sed -e '/<profiles>/,/<\/profiles>/d' -e '/<build>/,/<\/build>/d' "$(published $module .pom)"))" = 0
done

for jar in "$artifacts"/*/"$version"/*.jar; do
  for file in LICENSE NOTICE; do
    expect "our $file in $jar" cmp "$checkout/$file" <(unzip -p "$jar" "META-INF/$file")
  done
done
expect "the licence of zstd-jni in the Flink jar" cmp "$checkout/licenses/zstd-jni.txt" \
  <(unzip -p "$(published flink .jar)" META-INF/licenses/zstd-jni.txt)
# Another library in a jar would need a licence text of its own, and a line in NOTICE. A class of ours
# that must lie in an engine's package has a name that starts with Spillpack.
for module in codec spark flink cli; do
  foreign=$(zipinfo -1 "$(published $module .jar)" '*.class' | sed -E '/^io\/spillpack\/|\/Spillpack[^/]*$/d')
  [[ $module != flink ]] || foreign=$(sed '/^META-INF\/spillpack\/zstd-jni\//d' <<<"$foreign")
  expect "no other project's classes in $module, but found $foreign" test -z "$foreign"
done

tar --extract --file "$(published cli -bin.tar.gz)"
expect "the command line to run from its archive" grep -qF "$version" <("spillpack-cli-$version/bin/spillpack" --version)
