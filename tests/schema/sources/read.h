#pragma once

#include <gmock/gmock.h>
#include <wick/schema.h>

#include "schema/sources/sources.h"

namespace wick::schema {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Each declaration as "namespace|text", then each unresolved one as "namespace|pattern?".
inline std::vector<std::string> found_in(SourceKind kind, std::string_view text,
                                         const SourceSettings& settings = {}) {
  const auto findings = read_source(kind, text, settings);
  std::vector<std::string> found;
  found.reserve(findings.declarations.size() + findings.unresolved.size());
  for (const auto& declaration : findings.declarations) {
    found.push_back(declaration.library.name_space + "|" + declaration.text.text());
  }
  for (const auto& unresolved : findings.unresolved) {
    found.push_back(unresolved.library.name_space + "|" + unresolved.pattern + "?");
  }
  return found;
}

/// The source that the first error in the first declaration marks.
inline std::string marked_in(SourceKind kind, std::string_view text) {
  const auto mapped = read_source(kind, text).declarations.at(0).text;
  const auto span = mapped.locate(analyze(mapped.text()).diagnostics.at(0).span).value();
  return std::string(text.substr(span.begin, span.end - span.begin));
}

inline std::string refusal_of(SourceKind kind, std::string_view text) {
  try {
    read_source(kind, text);
  } catch (const SourceError& error) {
    return error.what();
  }
  return "";
}

}  // namespace wick::schema
