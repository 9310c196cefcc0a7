# shellcheck shell=bash disable=SC2154 # comet is set by build_with_comet.
# the README's figures, on tables that had no part in tuning; takes the rounds (needs Debian, micromamba)
need_conda babynames r-babynames
need_debian unicode-data bzip2
build_with_comet
tables=$(mktemp -d)
trap 'rm -rf "$tables"' EXIT
"$TOOLS/babynames/bin/Rscript" -e 'write.table(babynames::babynames, sep = ",", row.names = FALSE, col.names = FALSE)' \
  >"$tables/names.csv"
bzcat /usr/share/unicode/Unihan_*.txt.bz2 | grep '^U+' >"$tables/unihan.tsv"
run_class "$comet" io.spillpack.benchmarks.SparkUntuned "${1:-3}" "$tables"
