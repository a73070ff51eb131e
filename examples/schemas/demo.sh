#!/usr/bin/env bash
# usage: examples/schemas/demo.sh WICK FOLDER
# Makes a small repository in FOLDER, edits it as a pull request might, and checks the change.
set -euo pipefail
wick=$(realpath "$1")
mkdir -p "$2/src"
cd "$2"

cat >src/qadd.cpp <<'SOURCE'
#include <torch/library.h>

Tensor qadd_scalar(Tensor qa, Scalar b);

TORCH_LIBRARY(quantized, m) {
  m.def(TORCH_SELECTIVE_SCHEMA("quantized::add.Scalar(Tensor qa, Scalar b) -> Tensor qc"));
  m.def("clamp(Tensor qx, Scalar? min=None) -> Tensor");
  m.def("pool(Tensor qx, int[2] kernel) -> Tensor");
}
SOURCE
git init --quiet --initial-branch=main
git add .
git -c user.name=demo -c user.email=demo@example.com -c commit.gpgSign=false \
  commit --quiet --no-verify --message "Add three operators"

# A search and replace that was meant for the C++ function, one harmless change and one break.
sed -i 's/Scalar b/const Scalar\& b/
        s/min=None/min=None, Scalar? max=None/
        s/kernel)/kernel, bool ceil)/' src/qadd.cpp

printf '\n$ wick schema check\n'
status=0
"$wick" schema check || status=$?
[[ $status == 1 ]]
