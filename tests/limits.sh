#!/usr/bin/env bash
# usage: tests/limits.sh WICK
# Inputs too large for the quick tests: each must give the right answer in bounded memory.
set -uo pipefail
wick=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0 failed=0

# check NAME EXPECTED_TEXT: classifies standard input.
check() {
  /usr/bin/time --format %M --output "$work/peak" "$wick" classify >"$work/out" 2>&1
  local megabytes=$(($(tail -n 1 "$work/peak") / 1000))
  if grep -qF -- "$2" "$work/out" && ((megabytes < 200)); then
    passed=$((passed + 1))
  else
    echo "FAILED $1: $megabytes MB; $(head -c 300 "$work/out")"
    failed=$((failed + 1))
  fi
}

repeat() { yes "$1" | head -c "$2"; }
cause() { printf '\na.c:1:2: error: the cause\n'; }

check "2 GB of output" "a.c:1: the cause" < <(repeat 'Compiling a file' 2G; cause)
check "one line of 2 GB" "a.c:1: the cause" < <(repeat x 4G | tr -d '\n'; cause)
check "200 MB of empty lines" "a.c:1: the cause" < <(repeat '' 200M; cause)
check "long lines" "a.c:1: the cause" < <(repeat "$(printf 'word %.0s' {1..2000})" 500M; cause)
check "two million errors" "too many errors" < <(seq -f 'a.c:1:2: error: number %.0f' 2000000)
check "a million failed steps" "too many errors" \
  < <(repeat $'##[group]Run make\n##[endgroup]\nno\n##[error]Process completed with exit code 1.' 80M)
check "a million passed steps" "a.c:1: the cause" \
  < <(repeat $'##[group]Run make\n##[endgroup]\nfine' 36M; cause)
check "endless gzip" "expands past its limit" < <(repeat 'a line' 5G | gzip -1)

echo "limits: $passed passed, $failed failed"
((failed == 0))
