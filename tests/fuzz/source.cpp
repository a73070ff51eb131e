// Reads its input as the kind of file that WICK_FUZZ_KIND names.

#include <wick/schema.h>

#include <cstdlib>

#include "schema/sources/mentions.h"

namespace {

void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace wick::schema;
  const std::string_view file(data, size);
  const auto is_inside = [&](Span span) { return span.begin <= span.end && span.end <= size; };
  try {
    const auto findings = read_source(SourceKind::WICK_FUZZ_KIND, file);
    for (const auto& declaration : findings.declarations) {
      require(declaration.offset <= size);
      for (const auto& diagnostic : analyze(declaration.text.text()).diagnostics) {
        require(is_inside(declaration.text.locate(diagnostic.span).value_or(Span{})));
        for (const auto& edit : declaration.text.edits(diagnostic.span, "x")) {
          require(is_inside(edit.span));
        }
      }
    }
    for (const auto& unresolved : findings.unresolved) {
      require(unresolved.offset <= size && !unresolved.pattern.empty());
    }
    count_mentions(SourceKind::WICK_FUZZ_KIND, file, "f");
  } catch (const SourceError& error) {
    require(error.offset <= size);
  }
  return 0;
}
