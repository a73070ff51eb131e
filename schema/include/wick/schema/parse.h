#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "wick/schema/schema.h"

namespace wick::schema {

/// A schema past one of these limits gets an error with the rule "limit".
inline constexpr std::size_t kMaxSchemaBytes = 65536;
inline constexpr int kMaxTypeDepth = 32;
/// How many elements a default such as that of `int[2] x=1` may stand for.
inline constexpr int kMaxRepeatedDefault = 256;

/// The bytes of a text from `begin` up to `end`.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator==(const Span&) const = default;
};

enum class Severity : std::uint8_t { Error, Warning, Note };

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string rule = {};  ///< one of `rules()`
  std::string message = {};
  Span span = {};
  /// What to write in place of the span, where that is clear.
  std::optional<std::string> replacement = {};
};

struct ParseOptions {
  /// The namespace of a schema that names none.
  std::string_view name_space = {};
  /// Read an unknown lower-case type as a variable in any namespace, not only in aten, prim and
  /// profiler.
  bool allow_type_variables = false;
};

struct Analysis {
  /// Absent if any diagnostic is an error.
  std::optional<Schema> schema = {};
  /// As much of the name as could be read, even from an invalid schema.
  OperatorName name = {};
  std::vector<Diagnostic> diagnostics = {};
  /// The text with every error's replacement made, if that gives a valid schema. The replacements
  /// of warnings are left out: they change what a working schema means.
  std::optional<std::string> fixed = {};
  /// Where the parts of a valid schema stand in the text.
  std::vector<Span> argument_spans = {};
  std::vector<Span> return_spans = {};
};

/// Finds all the mistakes in `text`. Bad input never makes it throw.
Analysis analyze(std::string_view text, const ParseOptions& options = {});

/// `what()` shows each error under the schema's text.
class ParseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Like `analyze`, but ignores warnings and throws ParseError for an invalid schema.
Schema parse(std::string_view text, const ParseOptions& options = {});

}  // namespace wick::schema
