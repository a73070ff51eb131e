#!/usr/bin/env bash
# usage: tests/packaging/bare.sh
# Runs the README's commands in a fresh clone on a bare system, so that no install step can be missing.
set -Eeuo pipefail
# shellcheck source=tests/packaging/root.sh
source "$(dirname "$0")/root.sh"

make_root
snapshot "$work/wick.git"
# The same path, compiler cache and options as this checkout's ./dev test spare most of the compiling.
git clone --quiet "$work/wick.git" "$root$checkout"
if command -v ccache >/dev/null; then
  apt_install ccache
  for folder in "$(ccache --get-config cache_dir)" ~/.config/ccache; do [[ ! -d $folder ]] || share "$folder"; done
  install -D <(echo WICK_WERROR:BOOL=ON) "$root$checkout/build/release/CMakeCache.txt"
fi

cd "$checkout"
in_root ./dev demo
in_root ./dev test
echo "bare: passed"
