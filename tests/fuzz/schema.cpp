// Parses its input, and compares the two halves of one that has a NUL.

#include "tests/fuzz/fuzzer.h"
#include "tests/schema/properties.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace wick::schema;
  const std::string_view input(data, size);
  const auto first = input.substr(0, input.find('\0'));
  const auto second = input.substr(std::min(first.size() + 1, size));
  auto fault = fault_in_parsing(first);
  const auto before = analyze(first).schema;
  const auto after = analyze(second).schema;
  if (fault.empty() && before && after) {
    fault = fault_in_comparing(*before, *after);
  }
  if (!fault.empty()) {
    std::cerr << fault << '\n';
    std::abort();
  }
  return 0;
}
