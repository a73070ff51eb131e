#!/usr/bin/env bash
# Makes the runs in this folder: writes a small project, commits to it, and runs its CI jobs.
# Needs git, jq, g++, clang-19, lld-19, GoogleTest and shellcheck.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"
rm -rf "$out"/main-* "$out"/pull-*

mkdir src tests ci
cat >src/gear.h <<'SOURCE'
#pragma once
namespace gears {
double ratio(int driver, int driven);
int pick_spare(unsigned seed);
}
SOURCE
cat >src/gear.cpp <<'SOURCE'
namespace gears {
double ratio(int driver, int driven) { return 1.0 * driven / driver; }
int pick_spare(unsigned seed) { return seed % 4 == 0 ? 0 : 12; }
}
SOURCE
cat >src/main.cpp <<'SOURCE'
#include "gear.h"
int main() { return gears::ratio(12, 24) > 1 ? 0 : 1; }
SOURCE
cat >tests/spare_test.cpp <<'SOURCE'
#include <gtest/gtest.h>
#include "../src/gear.h"
TEST(Spare, HasTeeth) { EXPECT_GT(gears::pick_spare(atoi(getenv("SEED"))), 0); }
TEST(Spare, IsSmall) { EXPECT_LT(gears::pick_spare(1), 100); }
SOURCE
cat >ci/release.sh <<'SOURCE'
#!/bin/sh
cd "$1" || exit
SOURCE
git init --quiet --initial-branch=main

# commit DAY MESSAGE
commit() {
  time=2026-03-0$1T10:00:00Z
  git add --all
  GIT_AUTHOR_DATE=$time GIT_COMMITTER_DATE=$time \
    git -c user.name=example -c user.email=example@example.com \
    commit --quiet --allow-empty --message "$2"
}

# job NAME ATTEMPT SCRIPT: runs it as CI would. Only logs of failures are kept.
job() {
  local log status=passed
  log=$(tr -cs 'a-z0-9' - <<<"$1 $2" | sed 's/-$//').log
  LC_ALL=C bash -exc "$3" >"$folder/$log" 2>&1 || status=failed
  [[ $status == failed ]] || rm "$folder/$log"
  jobs=$(jq --arg name "$1" --argjson attempt "$2" --arg status "$status" --arg log "$log" \
    '. + [{$name, $attempt, $status} + if $status == "failed" then {$log} else {} end]' <<<"$jobs")
  [[ $status == passed ]]
}

# run FOLDER FIELDS PACKAGE_FILE SEED...: the test job is tried with each seed until it passes.
run() {
  local fields=$2 package=$3 attempt=0 compiler linker seed
  folder=$out/$1 jobs='[]'
  shift 3
  mkdir "$folder"
  for compiler in g++ clang++-19; do
    for linker in bfd gold lld; do
      job "build (${compiler%-19}, $linker)" 1 "$compiler -c src/main.cpp src/gear.cpp
        $compiler -B/usr/lib/llvm-19/bin -fuse-ld=$linker main.o gear.o -o /dev/null" || true
    done
  done
  for seed in "$@"; do
    if job test $((++attempt)) "g++ tests/spare_test.cpp gear.o -lgtest -lgtest_main -o spare_test
      SEED=$seed ./spare_test"; then break; fi
  done
  job lint 1 'shellcheck --format=gcc ci/release.sh' || true
  job package 1 "git archive HEAD | gzip >$package" || true
  rm -f ./*.o spare_test
  jq --null-input --arg commit "$(git rev-parse HEAD)" --arg time "$time" --argjson jobs "$jobs" \
    "{format: 1, repo: \"example/gears\", \$commit, \$time} + $fields + {\$jobs}" >"$folder/run.json"
}

# on_main DAY MESSAGE SEED...
on_main() {
  local day=$1 parent
  parent=$(git rev-parse --quiet --verify HEAD || true)
  commit "$day" "$2"
  shift 2
  run "main-$day" "{branch: \"main\", parent: \"$parent\"}" /dev/null "$@"
}

on_main 1 'Add gears' 1
on_main 2 'Tidy up' 4 5
on_main 3 'Tidy up' 8 9
# shellcheck disable=SC2016 # the mistake is the point
echo 'rm $2' >>ci/release.sh
on_main 4 'Remove old releases' 10

# The pull request changes a declaration but not its definition. Its runner's disk is full.
base=$(git rev-parse HEAD)
sed -i 's/ratio(int driver, int driven)/ratio(const int\& driver, const int\& driven)/' src/gear.h
commit 5 'Pass teeth by reference'
run pull-17 "{pull: {number: 17, author: \"dev-a\", target: \"main\", base: \"$base\"},
  changed_files: [\"src/gear.h\"]}" /dev/full 12
