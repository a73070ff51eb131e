#include "schema/sources/mentions.h"

#include "schema/characters.h"
#include "schema/sources/cxx_tokens.h"
#include "schema/sources/python_tokens.h"

namespace wick::schema {
namespace {

void add_mentions(const SourceTokens& tokens, std::string_view name, Mentions& all) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    auto token = tokens[i].text;
    if (tokens.is_string(i) && !tokens.is_string(i - 1)) {
      // Past any prefix, the quotes, and a raw string's bracket.
      token.remove_prefix(
          std::min(token.find_first_not_of("\"'(", token.find_first_of("\"'")), token.size()));
      const auto found = count_mentions(token.substr(0, token.find_first_of("\"'")), name);
      all.schemas += found.schemas;
      all.names += found.names;
    } else if (token == name && (tokens.is(i - 1, "(") || tokens.is(i - 1, ",")) &&
               (tokens.is(i + 1, ")") || tokens.is(i + 1, ","))) {
      ++all.names;
    }
  }
}

}  // namespace

Mentions count_mentions(std::string_view value, std::string_view name) {
  const auto open = value.find('(');
  auto head = trim(value.substr(0, open));
  head.remove_prefix(contains(head, "::") ? head.find("::") + 2 : 0);
  if (head.substr(0, head.find('.')) != name || contains(head, " ")) {
    return {};
  }
  // "blur() is gone" is prose. A schema has a type next, or breaks off, or has an arrow.
  const auto rest = open == npos ? "" : trim(value.substr(open + 1));
  const bool is_schema = open != npos && (rest.empty() || contains(rest, "->") ||
                                          !contains(rest, ")") || contains(rest, "Tensor"));
  return {.schemas = is_schema ? 1 : 0, .names = is_schema || open == npos ? 1 : 0};
}

Mentions count_mentions(SourceKind kind, std::string_view text, std::string_view name) {
  Mentions all;
  if (name.empty() || text.size() > kMaxSourceBytes || !contains(text, name)) {
    return all;
  }
  if (kind == SourceKind::Python) {
    add_mentions(tokenize_python(text).tokens, name, all);
  } else if (kind == SourceKind::Cxx) {
    const auto file = tokenize_cxx(text);
    add_mentions(file.code, name, all);
    for (const auto& macro : file.macros) {
      add_mentions(macro.body, name, all);
    }
  }
  return all;
}

}  // namespace wick::schema
