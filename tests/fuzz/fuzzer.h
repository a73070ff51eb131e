// What the fuzzers share. Each defines the entry point, and aborts if something does not hold.
#pragma once

#include <cstdlib>
#include <iostream>
#include <source_location>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size);

inline void must_hold(bool holds, std::source_location place = std::source_location::current()) {
  if (!holds) {
    std::cerr << place.file_name() << ':' << place.line() << ": this does not hold\n";
    std::abort();
  }
}
