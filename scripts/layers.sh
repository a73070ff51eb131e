#!/usr/bin/env bash
# Fails if includes do not point one way: runtime -> schema <- ci_tools, with no loop among the folders
# of ci_tools; and the CUDA library knows nothing of tensors.
set -euo pipefail
cd "$(dirname "$0")/.."

forbid() {
  if git grep --untracked -nE "#include [\"<]($2)" -- "$1"; then
    echo "layers: $1 may not include those" >&2
    exit 1
  fi
}
forbid schema 'runtime/|ci_tools/|wick/(tensor|types)'
forbid runtime ci_tools/
forbid ci_tools 'runtime/|wick/(tensor|types|wick)'
forbid runtime/cuda/kernels 'wick/|runtime/(cpu|dispatch|generated)/'

git grep --untracked -oE '#include "ci_tools/[a-z_]+/' -- 'ci_tools/*/*' |
  sed -E 's|^ci_tools/([a-z_]+)/.*"ci_tools/([a-z_]+)/|\1 \2|' | tsort >/dev/null
