#!/usr/bin/env bash
# usage: tests/runtime/cuda/missing.sh WICK_OPS EMULATOR
set -euo pipefail
trap 'echo "missing: failed at line $LINENO" >&2' ERR
ops=$1
call='{"op": "aten::ones", "args": {"size": [1]}}'

# refused REASON [VARIABLE=VALUE...]
refused() {
  local status=0 output
  output=$(env "${@:2}" "$ops" --device cuda call <<<"$call"$'\n'"$call" 2>&1) || status=$?
  [[ $status == 2 && $output == "wick-ops: "*"CUDA is not available: "*"$1"* && $output != *$'\n'* ]]
}

refused "" CUDA_VISIBLE_DEVICES=
refused "the NVIDIA driver finds no GPU" CUDA_VISIBLE_DEVICES= "WICK_CUDA_LIBRARY=$2"
refused "/no/such.so" WICK_CUDA_LIBRARY=/no/such.so

# Only a program that asks for a GPU loads the library.
loads() { WICK_CUDA_LIBRARY=$1 LD_DEBUG=files "$ops" --device "$2" call <<<"$call" 2>&1; }
[[ $(loads "$2" cuda) == *"$2"* && $(loads "$2" cpu) != *cuda-emulator* && $(loads "" cpu) != *libcu* ]]
