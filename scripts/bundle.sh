#!/usr/bin/env bash
# usage: scripts/bundle.sh WICK FOLDER
# Copies wick, with the libraries that it uses apart from glibc's, into a folder that can be moved.
set -euo pipefail
# shellcheck source=scripts/libraries.sh
source "$(dirname "$0")/libraries.sh"
mkdir -p "$2/bin" "$2/lib/wick"
cp "$1" "$2/bin/wick"
libraries_of "$1" "${loaded_libraries[@]}" | xargs cp --dereference --target-directory "$2/lib/wick"
