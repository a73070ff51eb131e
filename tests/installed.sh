#!/usr/bin/env bash
# usage: tests/installed.sh
# Builds Wick::schema alone, installs it, and links a program against what was installed.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake -S "$root" -B wick -G Ninja -DWICK_BUILD_TOOLS=OFF -DWICK_BUILD_RUNTIME=OFF >/dev/null
cmake --build wick >/dev/null
cmake --install wick --prefix prefix >/dev/null
rm -r wick

cat >CMakeLists.txt <<'TEXT'
cmake_minimum_required(VERSION 3.25)
project(App LANGUAGES CXX)
find_package(Wick REQUIRED)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE Wick::schema)
TEXT
cat >app.cpp <<'TEXT'
#include <wick/schema.h>
#include <iostream>
int main() {
  auto analysis = wick::schema::analyze("f(const Scalar& b) -> ()");
  auto schema = wick::schema::parse(*analysis.fixed);
  std::cout << compare(schema, wick::schema::parse("f(int b) -> ()")).findings.at(0).rule;
}
TEXT
cmake -S . -B app -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build app >/dev/null
[[ $(app/app) == argument-type-changed ]]
echo "installed: passed"
