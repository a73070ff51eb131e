#include "schema/cursor.h"

#include "schema/characters.h"

namespace wick::schema {

void Cursor::expect(std::string_view text, std::string_view context) {
  if (!accept(text)) {
    fail_expecting(quoted(text) + " " + std::string(context));
  }
}

std::string_view Cursor::expect_name(std::string_view what) {
  if (!at(Token::Kind::Word)) {
    fail_expecting(what);
  }
  const auto& word = next();
  if (is_reserved(word.text)) {
    error("reserved-name", span_of(word),
          quoted(word.text) + " is a reserved word, so it cannot be " + std::string(what));
  }
  return word.text;
}

void Cursor::skip_item() {
  int depth = 0;
  int angles = 0;
  for (; !at(Token::Kind::End) && (depth > 0 || !at("->")); next()) {
    if (at("(") || at("[") || at("{")) {
      ++depth;
    } else if (depth == 0 && (at(")") || (angles == 0 && at(",")))) {
      return;
    } else if (at(")") || at("]") || at("}")) {
      depth = std::max(depth - 1, 0);
    } else if (at("<") || at(">")) {
      angles = std::max(angles + (at("<") ? 1 : -1), 0);
    }
  }
}

Span Cursor::span_from(std::size_t mark) const {
  const auto begin = span_of(tokens_[mark]).begin;
  return {.begin = begin, .end = std::max(begin, gap().end)};
}

Span Cursor::gap() const {
  const auto end = index_ == 0 ? 0 : span_of(tokens_[index_ - 1]).end;
  return {.begin = end, .end = end};
}

void Cursor::error(std::string_view rule, Span span, std::string message,
                   std::optional<std::string> replacement) {
  diagnostics_.push_back({.severity = Severity::Error,
                          .rule = std::string(rule),
                          .message = std::move(message),
                          .span = span,
                          .replacement = std::move(replacement)});
}

void Cursor::warn(std::string_view rule, Span span, std::string message,
                  std::optional<std::string> replacement) {
  error(rule, span, std::move(message), std::move(replacement));
  diagnostics_.back().severity = Severity::Warning;
}

void Cursor::fail(std::string_view rule, Span span, std::string message) {
  // One missing bracket can stop the argument, its list and the schema at the same place.
  if (diagnostics_.empty() || diagnostics_.back().span != span ||
      diagnostics_.back().severity != Severity::Error || diagnostics_.back().replacement) {
    error(rule, span, std::move(message));
  }
  throw GiveUp();
}

void Cursor::fail_expecting(std::string_view what) {
  const auto& token = peek();
  if (token.kind == Token::Kind::Unclosed) {
    fail("syntax", span_of(token), "this string has no closing quote");
  }
  if (token.kind == Token::Kind::Newline) {
    fail("syntax", span_of(token), "a schema can only break its line inside brackets");
  }
  const bool is_comment = at("/") && (at("/", 1) || at("*", 1));
  auto found = token.kind == Token::Kind::End ? "the schema ends" : "found " + quoted(token.text);
  fail("syntax", span_of(token),
       is_comment ? "a C++ comment cannot stand inside a schema"
                  : "expected " + std::string(what) + " but " + found);
}

}  // namespace wick::schema
