#!/usr/bin/env bash
# usage: tests/story.sh WICK WICK_GENERATE
# Commits `const Scalar&` to a schema of the runtime, in a copy of the sources. The schema check
# and the build must refuse it, and triage of the build's log must name the line and the fix.
set -euo pipefail
wick=$(realpath "$1")
generate=$(realpath "$2")
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/wick" "$work/run"
cd "$work/wick"

commit() {
  git -c user.name=dev -c user.email=dev@example.com -c commit.gpgsign=false commit -qam "$1"
}

# refused FILE COMMAND...: the command must exit with 1. Its output goes to FILE.
refused() {
  local status=0
  "${@:2}" >"$1" 2>&1 || status=$?
  [[ $status == 1 ]] || { cat "$1" && echo "${*:2} exited with $status, not 1" && exit 1; }
}

# shows FILE TEXT...
shows() {
  for text in "${@:2}"; do
    grep -qF -- "$text" "$1" || { cat "$1" && echo "expected above: $text" && exit 1; }
  done
}

tar -C "$root" --exclude=./build --exclude=./.git --exclude=./tests --exclude=node_modules -c . | tar -x
git init -q -b main
git add runtime wick.toml
commit "Add the runtime"
cmake -S . -B ../build -G Ninja -DWICK_BUILD_TOOLS=OFF -DWICK_GENERATE="$generate" >/dev/null
# The build's command for the runtime's first step, alone, so that nothing has to be compiled.
build=(sh -c "$(ninja -C ../build -t commands -s runtime/include/runtime/generated/api.cpp)")
"${build[@]}" >/dev/null

git switch -qc by-reference
file=runtime/ops/arithmetic.yaml
line=$(grep -n 'func: add\.Scalar(' $file | cut -d: -f1)
sed -i "${line}s/Scalar other/const Scalar\& other/" $file
commit "Pass a scalar by reference"

refused ../check "$wick" schema check
shows ../check "$file:$line:" "'const Scalar&' is a C++ type, not a schema type"
refused ../run/build.log "${build[@]}"
refused ../triage "$wick" triage --db ../history.db --repo . ../run
shows ../triage "1 cause comes from this change" "at $file:$line." "Write 'Scalar' for 'const Scalar&'."
echo "1 passed, 0 failed"
