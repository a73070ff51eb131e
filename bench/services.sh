#!/usr/bin/env bash
# usage: bench/services.sh WICK
# Triages a large pull request on a slow local server: one request at a time, as usual, and again.
set -euo pipefail
wick=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
coproc server { python3 -B "$(dirname "$0")/../tests/services/large_pull.py"; }
read -r url GITHUB_TOKEN <&"${server[0]}"
export GITHUB_TOKEN
cd "$work"

# measure TITLE HISTORY [OPTION...]
measure() {
  local start=${EPOCHREALTIME/[.,]/} downloads
  "$wick" triage --github example/gears#17 --api-url "$url" --db "$2" "${@:3}" >report || [[ $? == 1 ]]
  milliseconds=$(((${EPOCHREALTIME/[.,]/} - start) / 1000))
  echo >&"${server[1]}"
  read -r calls downloads <&"${server[0]}"
  printf '%-12s %6d ms %5d calls %4d downloads\n' "$1" "$milliseconds" "$calls" "$downloads"
}

measure 'one by one' serial.db --connections 1
serial=$milliseconds
measure 'at once' usual.db
usual=$milliseconds first=$calls
measure 'again' usual.db
head -n 1 report
awk -v speed=$((serial * 10 / usual)) -v share=$((calls * 100 / first)) \
  'BEGIN { printf "%.1f times as fast as one by one (goal: 5); a repeat makes %d%% of the calls (goal: 20%%)\n", speed / 10, share }'
