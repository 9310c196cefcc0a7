# shellcheck shell=bash
# Finds and installs the programs that the benchmarks, the notebooks, the fuzzer and CI run.

# Installed programs are kept outside the checkout, so that later runs reuse them.
TOOLS=${SPILLPACK_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/spillpack}

# maven ARGUMENT...: Maven without the linters, which `mvn verify` has already run.
maven() {
  mvn --batch-mode --no-transfer-progress -Dquick "$@"
}

# exclusively COMMAND...: CI runs steps side by side, and only one of them may install at a time.
exclusively() (
  mkdir -p "$TOOLS"
  exec 9>"$TOOLS/.lock"
  ! command -v flock >/dev/null || flock 9
  # A server that a package starts must not inherit the lock.
  ("$@") 9>&-
)

# need_debian PACKAGE...: installs those that are missing.
need_debian() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  exclusively "${as_root[@]}" apt-get update -qq
  exclusively "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda NAME ARGUMENT...: makes the conda-forge environment $TOOLS/NAME from the arguments.
need_conda() {
  has_conda "$@" || exclusively make_conda "$@"
}

has_conda() {
  [[ $(cat "$TOOLS/$1/.made-from" 2>/dev/null) == "${*:2}" ]]
}

make_conda() {
  # Another step may have made it while this one waited for its turn.
  has_conda "$@" && return 0
  rm -rf "${TOOLS:?}/$1"
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$TOOLS/$1" "${@:2}" >&2 &&
    echo "${*:2}" >"$TOOLS/$1/.made-from"
}

# jdk_home VERSION: prints the home of a JDK of that feature release, installing one if need be.
jdk_home() {
  local release
  for release in /usr/lib/jvm/*/release; do
    if grep -qs "^JAVA_VERSION=\"$1[.\"]" "$release"; then
      dirname "$release"
      return 0
    fi
  done
  need_conda "jdk$1" "openjdk=$1" && echo "$TOOLS/jdk$1/lib/jvm"
}

# compile_with_pglz SOURCE PROGRAM: compiles a C file against the pglz of a packaged PostgreSQL.
compile_with_pglz() {
  local postgres=$TOOLS/postgresql
  command -v gcc >/dev/null || need_debian gcc libc6-dev
  need_conda postgresql postgresql=18
  gcc -O2 -Wall -Wextra -Werror -isystem "$postgres/include/server" -o "$2" "$1" "$postgres/lib/libpgcommon.a"
}

# need_pyspark: makes $TOOLS/pyspark, with Spark's scripts and what the notebooks need.
need_pyspark() {
  need_conda pyspark python=3.12 pyspark=4.1.2 notebook nbconvert matplotlib-base
}

# tpc_queries: prints the path of Spark SQL's test jar, which has TPC-H and TPC-DS in Spark's dialect.
# It must stay off the class path, where its test data sources would register themselves.
tpc_queries() {
  maven --quiet --non-recursive dependency:copy \
    -Dartifact=org.apache.spark:spark-sql_2.13:4.3.0:jar:tests -DoutputDirectory="$TOOLS/spark" >&2 &&
    echo "$TOOLS/spark/spark-sql_2.13-4.3.0-tests.jar"
}
