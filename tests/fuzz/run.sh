#!/usr/bin/env bash
# usage: tests/fuzz/run.sh BUILD_FOLDER SECONDS
# Runs each fuzzer for that long. What they learn, and any input that fails, stays in that folder.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
cd "$1"
seconds=$2
mkdir -p corpus/{schema,cxx,python,yaml}

# The tests and the manual are full of schemas and of sources that declare them.
cut -f1 "$root"/tests/fixtures/schemas/{verdicts.tsv,ops.txt} | paste -d '\n' - <(cut -f1 "$root/tests/fixtures/schemas/parsed.tsv") |
  paste - - | tr '\t' '\0' | split --lines 1 --suffix-length 3 - corpus/schema/seed-
csplit --quiet --prefix corpus/cxx/seed- "$root/tests/schema/sources/cxx_test.cpp" '/^TEST/' '{*}'
sed -i -E 's/R"x\(|\)x"//g' corpus/cxx/seed-*
cp "$root/tests/fixtures/schemas/ops.py" corpus/python/seed
printf '%s\n' '- func: "f_(Tensor(a!) x,' '    int[2] k=1) -> Tensor(a!)"' '  dispatch: {CPU: f}' \
  '  autogen: f, f.out' '- func: >' '    g(Tensor[] x) -> (Tensor, int)' '  tags: [core]' \
  '  autogen: g.out' >corpus/yaml/seed
grep -ohE '"[[:print:]]{2,24}"' "$root"/schema/{,sources/}*.cpp | grep -E '^"[^"\\]+"$' | sort -u >words

for name in schema cxx python yaml; do
  if ! "tests/fuzz/fuzz-$name" "corpus/$name" -dict=words -seed=1 -timeout=10 -max_len=4096 \
    -max_total_time="$seconds" -artifact_prefix="$name-" >"$name.log" 2>&1; then
    tail -n 40 "$name.log"
    exit 1
  fi
  echo "fuzz-$name: $(tail -n 1 "$name.log")"
done
