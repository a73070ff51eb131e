#!/usr/bin/env bash
# usage: scripts/bundle.sh WICK FOLDER
# Copies wick, with the libraries that it links apart from glibc's, into a folder that can be moved.
set -euo pipefail
mkdir -p "$2/bin" "$2/lib/wick"
cp "$1" "$2/bin/wick"
ldd "$1" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|resolv)\.so/ { print $3 }' |
  xargs cp --dereference --target-directory "$2/lib/wick"
