#!/usr/bin/env bash
# usage: tests/runtime/cuda/on_gpu.sh [FOLDER OF THE OPERATOR CASES, THE MODELS AND THEIR SCORERS]
# Everything that needs a GPU. It installs nothing, and uses build/offline if that is there.
set -uo pipefail
cd "$(dirname "$0")/../../.." || exit 2
build=build/gpu
tests=$build/tests/runtime/cuda/wick-cuda-tests
python=${WICK_TORCH_PYTHON:-python3}
data=${1:-../shared}
failed=()

cmake -S . -B $build -DWICK_CUDA=ON -DWICK_BUILD_TOOLS=OFF -DWICK_BUILD_TESTS=ON \
  -DCMAKE_PREFIX_PATH="$PWD/build/offline" --log-level=WARNING || exit 2
cmake --build $build --target wick-ops wick-cuda-tests wick-cuda-bench \
  --parallel "$(getconf _NPROCESSORS_ONLN)" || exit 2
$build/bin/wick-ops --device cuda call </dev/null || exit 2

# step NAME REQUIREMENT COMMAND...: it goes on after a failure, so that one run shows them all.
step() {
  printf '\n== %s\n' "$1"
  if ! eval "$2" >/dev/null 2>&1; then
    failed+=("$1 (not run; it needs: $2)")
  elif ! "${@:3}"; then
    failed+=("$1")
  fi
}

step tests true $tests --gtest_brief=1
for name in cases core; do
  cases=$data/data/operators/$name.jsonl.gz
  step "operators, $name" "test -f $(printf %q "$cases")" \
    "$python" -B "$data/tools/score_operators.py" "$cases" -- $build/bin/wick-ops --device cuda call
done
step models "test -f $(printf %q "$data/data/models.tar.xz")" \
  "$python" -B "$data/tools/score_models.py" $build/bin/wick-ops --device cuda
step benchmark "$(printf %q "$python") -c 'import torch'" \
  "$python" -B bench/cuda/beside_pytorch.py $build/tests/runtime/cuda/wick-cuda-bench
# The cache would hide overruns inside its segments. The other tests provoke errors of CUDA itself.
for tool in memcheck racecheck synccheck initcheck; do
  step "compute-sanitizer, $tool" "command -v compute-sanitizer" \
    env WICK_CUDA_CACHE=0 compute-sanitizer --tool $tool --error-exitcode 1 \
    $tests --gtest_brief=1 --gtest_filter='GpuLimits.*:GpuOperators.*:GpuCapture.*'
done

[[ ${#failed[@]} == 0 ]] || printf 'FAILED: %s\n' "${failed[@]}"
[[ ${#failed[@]} == 0 ]] && echo "gpu: passed"
