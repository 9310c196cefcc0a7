#!/usr/bin/env bash
# With FULL only: on an aarch64 JDK under qemu-user, reads the golden streams and makes a round trip
# with each codec. Every byte must be the same as on x86-64.
source it/support/lib.sh

if ! $FULL; then
  echo "This step runs only with --full."
  exit 0
fi
expect "an x86-64 machine to compare with" test "$(uname -m)" = x86_64
need_debian qemu-user
root=$TOOLS/arm64
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Apt gets a state of its own, in which it is an empty arm64 machine. It only downloads, so the
# packages of this machine stay as they are.
unpack_debians_arm_jdk() {
  local package apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=true
    -o APT::Sandbox::User="$(id -un)" -o Dir::State="$work/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$work/apt")
  mkdir -p "$work"/apt/{lists,archives}/partial "$root"
  "${apt[@]}" update
  "${apt[@]}" install --yes --download-only --no-install-recommends default-jre-headless >/dev/null
  for package in "$work"/apt/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
  done
  touch "$root/.unpacked"
}
[[ -f $root/.unpacked ]] || unpack_debians_arm_jdk

golden=common-codec/src/test/resources/golden
libraries=$(printf '%s:' cli/target/lib/{lz4-java,snappy-java,slf4j-api,slf4j-nop}.jar)
codec=$(echo common-codec/target/spillpack-codec-*[0-9].jar):cli/target/lib/zstd-jni.jar
# This jar brings its own zstd-jni, and must find the right native library in it.
flink=$(echo flink-plugin/target/spillpack-flink-*[0-9].jar)
javac --release 11 -cp "$codec" -d "$work" it/arm/ReadAndWrite.java

java -cp "$work:$libraries$codec" ReadAndWrite amd64 $golden "$work/x86-64"
for jars in "$codec" "$flink"; do
  rm -rf "$work/arm"
  timeout 1800 qemu-aarch64 -L "$root" "$root/usr/lib/jvm/default-java/bin/java" \
    -cp "$work:$libraries$jars" ReadAndWrite aarch64 $golden "$work/arm"
  (cd "$work/arm/read" && sha256sum --check --quiet) <$golden/decoded.sha256
  expect "the bytes of x86-64 from $jars" diff --recursive --brief "$work/x86-64" "$work/arm"
done
