#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "schema/sources/source_tokens.h"

namespace wick::schema {

/// A simple statement, or the header of a compound one without its colon. What follows that
/// colon on the same line is indented further, as if it were on the next.
struct Statement {
  Range range;
  std::size_t indent = 0;
};

struct PythonFile {
  SourceTokens tokens;
  std::vector<Statement> statements;
};

PythonFile tokenize_python(std::string_view file);

/// Reads only `part`, which lies in `file`.
PythonFile tokenize_python(std::string_view file, std::string_view part);

}  // namespace wick::schema
