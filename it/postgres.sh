#!/usr/bin/env bash
# Holds pglz and TOAST to PostgreSQL itself: a live server (Debian's), and for what SQL cannot reach,
# the compiled library (conda-forge's).
source it/support/lib.sh

if [[ $(uname -m) != x86_64 ]]; then
  echo "PostgreSQL's pglz gives the bytes that Spillpack promises only on x86-64" >&2
  exit 1
fi

need_debian postgresql
binaries=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort --version-sort | tail -1)
scratch=$(mktemp -d)

# PostgreSQL will not run as root.
server() {
  local as_user=()
  ((EUID != 0)) || as_user=(runuser -u postgres --)
  (cd "$scratch" && "${as_user[@]}" "$binaries/$1" --pgdata data "${@:2}")
}

clean_up() {
  [[ ! -f $scratch/data/postmaster.pid ]] || server pg_ctl stop --silent --mode immediate
  rm -rf "$scratch"
}
trap clean_up EXIT

compile_with_pglz common-codec/src/test/c/pglz_reference.c "$scratch/pglz_reference"

PGPASSWORD=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
export PGHOST=127.0.0.1 PGPORT PGUSER=spillpack PGDATABASE=postgres PGPASSWORD
echo "$PGPASSWORD" >"$scratch/password"
((EUID != 0)) || chown -R postgres "$scratch"
server initdb --username "$PGUSER" --pwfile password --auth scram-sha-256 \
  --encoding UTF8 --no-locale --no-sync >/dev/null

# PostgreSQL cannot ask for a free port, so try a few.
for attempt in {1..10}; do
  PGPORT=$((20000 + RANDOM % 10000))
  server pg_ctl start --silent --timeout 300 --log server.log \
    --options "-h $PGHOST -p $PGPORT -k '' -F" && break
  ((attempt < 10)) || { cat "$scratch/server.log" && exit 1; }
done

seeds=2000
[[ $FULL == false ]] || seeds=30000
PATH=$binaries:$PATH
maven --projects common-codec surefire:test -Dtest='*AgainstPostgresIT' \
  -Dseeds="$seeds" -Dpglz.reference="$scratch/pglz_reference"

# The recipes of docs/cli.md, on psql's own output: a value in its row, and pointers to values
# that are stored in chunks under pglz, under lz4, and uncompressed.
psql -Xq -v ON_ERROR_STOP=1 -c "create extension pageinspect;
  create table t (inline text, pglz text compression pglz, lz4 text compression lz4, plain text);
  alter table t alter plain set storage external;
  insert into t select repeat('spill ', 1000), value, value, value from repeat('spill ', 200000) value"

attribute() {
  psql -X -c "select t_attrs[$1] from heap_page_item_attrs(get_raw_page('t', 0), 't') where lp = 1"
}

# field NAME: prints that field of the pointer.
field() {
  sed -n "s/^$1  *//p" "$scratch/pointer"
}

attribute 1 | bin/spillpack toast decode - - | cmp - <(printf 'spill %.0s' {1..1000})
for format in 'aligned -P linestyle=unicode -P border=2' 'wrapped -P columns=40' csv; do
  # shellcheck disable=SC2086 # The format brings options with it.
  psql -X -P format=$format -c '\timing' -c "select lp, t_attrs[1], lp_len from heap_page_item_attrs(get_raw_page('t', 0), 't')" |
    bin/spillpack toast decode - - | cmp - <(printf 'spill %.0s' {1..1000})
done
column=1
for method in pglz lz4 none; do
  status=0 column=$((column + 1))
  attribute $column | bin/spillpack toast decode - "$scratch/value" >"$scratch/pointer" || status=$?
  expect "a pointer to a value under $method" test "$status $(field method) $(field 'raw size')" = "1 $method 1200000"
  chunks="from $(psql -XAt -c "select $(field 'table oid')::regclass") where chunk_id = $(field 'value id')"
  expect "the size of its chunks" test "$(field 'stored size')" = "$(psql -XAt -c "select sum(length(chunk_data)) $chunks")"
  psql -X -c "select string_agg(chunk_data, '' order by chunk_seq) $chunks" |
    bin/spillpack toast decode --chunks - - | cmp - <(printf 'spill %.0s' {1..200000})
done
