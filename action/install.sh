#!/usr/bin/env bash
# Puts wick in $WICK_HOME/tool, from a tarball with the right checksum or else from these sources.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

stop() {
  echo "wick: $1" >&2
  exit 2
}

if [[ -n ${INPUT_TARBALL-} ]]; then
  [[ -n ${INPUT_SHA256-} ]] || stop "a tarball needs its sha256"
  curl --fail --silent --show-error --location --retry 3 --output "$work/tarball" --url "$INPUT_TARBALL"
  sum=$(sha256sum <"$work/tarball")
  [[ ${sum%% *} == "${INPUT_SHA256,,}" ]] || stop "the tarball does not have that sha256, but ${sum%% *}"
  mkdir -p "$WICK_HOME/tool"
  tar --extract --file "$work/tarball" --directory "$WICK_HOME/tool" --strip-components=1
else
  # shellcheck source=scripts/packages.sh
  source "$root/scripts/packages.sh"
  require build
  cmake -S "$root" -B "$work" -G Ninja -DWICK_BUILD_RUNTIME=OFF --log-level=WARNING
  cmake --build "$work" --target wick
  "$root/scripts/bundle.sh" "$work/bin/wick" "$WICK_HOME/tool"
fi
