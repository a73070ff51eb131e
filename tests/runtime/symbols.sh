#!/usr/bin/env bash
# usage: tests/runtime/symbols.sh BUILD_FOLDER [--update]
# Compares what the libraries export with the list that released programs rely on.
set -euo pipefail
export LC_ALL=C
root=$(realpath "$(dirname "$0")/../..")
list=$root/tests/fixtures/interface/symbols.txt

# Inline functions and templates are left out, since a program has its own copies.
exported() {
  nm --dynamic --defined-only "$1/runtime/libwick.so" |
    awk '$3 ~ /4wick/ && ($2 ~ /^[TBD]$/ || $3 ~ /^_ZT[IV]N4wick/) { print $3 }'
  # The archive holds its internals too. What is public is declared in its headers.
  local names symbols
  names=$(grep -rhoP '^(\w.*[ &*])?\K\w+(?=\()|^(class|struct) \K\w+' "$root/schema/include" | paste -sd '|')
  symbols=$(nm --defined-only "$1/schema/libwick_schema.a" | awk '$2 == "T" { print $3 }')
  paste <(echo "$symbols") <(c++filt <<<"$symbols") | grep -P "\twick::schema::($names)\b" | cut -f 1
}

now=$(exported "$1" | sort -u)
gone=$(comm -23 "$list" - <<<"$now")
new=$(comm -13 "$list" - <<<"$now")
if [[ -n $gone ]]; then
  printf 'Released programs need these, which are no longer exported:\n%s\n' "$(c++filt <<<"$gone")"
  exit 1
elif [[ ${2-} == --update ]]; then
  echo "$now" >"$list"
elif [[ -n $new ]]; then
  printf 'These are new. If they are meant to last, run %s %s --update\n%s\n' "$0" "$1" "$(c++filt <<<"$new")"
  exit 1
fi
