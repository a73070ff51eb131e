#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace wick::schema {

struct Token {
  enum class Kind : std::uint8_t {
    Word,
    Number,    ///< without a sign
    String,    ///< with its quotes
    Unclosed,  ///< a string that has no end
    Symbol,    ///< "->", "...", or any one other character
    Newline,   ///< outside all brackets, with more of the schema after it
    End,
  };

  Kind kind = Kind::End;
  std::string_view text;
};

/// The tokens of a schema, which point into `text`. The last one is End.
std::vector<Token> tokenize(std::string_view text);

/// Whether PyTorch's lexer keeps `word` for itself, so that nothing can be named so.
bool is_reserved(std::string_view word);

}  // namespace wick::schema
