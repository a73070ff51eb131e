// Reads its input as the kind of file that WICK_FUZZ_KIND names.

#include <wick/schema.h>

#include "schema/sources/mentions.h"
#include "tests/fuzz/fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace wick::schema;
  const std::string_view file(data, size);
  const auto is_inside = [&](Span span) { return span.begin <= span.end && span.end <= size; };
  try {
    const auto findings = read_source(SourceKind::WICK_FUZZ_KIND, file);
    for (const auto& declaration : findings.declarations) {
      must_hold(declaration.offset <= size);
      for (const auto& diagnostic : analyze(declaration.text.text()).diagnostics) {
        must_hold(is_inside(declaration.text.locate(diagnostic.span).value_or(Span{})));
        for (const auto& edit : declaration.text.edits(diagnostic.span, "x")) {
          must_hold(is_inside(edit.span));
        }
      }
    }
    for (const auto& unresolved : findings.unresolved) {
      must_hold(unresolved.offset <= size && !unresolved.pattern.empty());
    }
    count_mentions(SourceKind::WICK_FUZZ_KIND, file, "f");
  } catch (const SourceError& error) {
    must_hold(error.offset <= size);
  }
  return 0;
}
