# shellcheck shell=bash disable=SC2154 # build and part are set by bench/run.
# how far Spark's estimates are from real runs, and what sampling costs (needs micromamba)
need_conda flights r-nycflights13
tables=$(mktemp -d)
trap 'rm -rf "$tables"' EXIT
(cd "$tables" && "$TOOLS/flights/bin/Rscript" -e '
  write.csv(nycflights13::flights, "flights.csv", row.names = FALSE)
  write.csv(nycflights13::weather, "weather.csv", row.names = FALSE)')

! $build || maven --quiet -DskipTests --projects spark-plugin --also-make package >&2
SPILLPACK_TEST_TABLES=$tables spark-plugin/run-suites 4.3.0 -Dsuites.jvm= EstimateBenchmark >&2
run_class io.spillpack.benchmarks.MarkdownReport "$part" "Spark's estimates" "$tables/estimates.md"
