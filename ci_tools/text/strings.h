// ASCII string operations. Logs are bytes in no fixed encoding, so nothing here uses a locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wick::ci {

inline constexpr auto npos = std::string_view::npos;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
constexpr bool is_alnum(char c) { return is_digit(c) || is_letter(c); }
constexpr bool is_hex(char c) { return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f'); }
constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

/// The length of the run of characters from `from` on that satisfy `accepts`.
template <typename Predicate>
constexpr std::size_t run_length(std::string_view text, std::size_t from, Predicate accepts) {
  std::size_t end = from;
  while (end < text.size() && accepts(text[end])) {
    ++end;
  }
  return end - from;
}

constexpr std::size_t indentation(std::string_view line) { return run_length(line, 0, is_space); }

constexpr std::string_view trim(std::string_view text) {
  text.remove_prefix(indentation(text));
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != npos;
}

/// Removes `prefix` if `text` starts with it, and says whether it did.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) {
    return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

/// Whether `text` starts with `shape`, in which '9' stands for any digit.
constexpr bool has_shape(std::string_view text, std::string_view shape) {
  bool fits = text.size() >= shape.size();
#pragma GCC unroll 16
  for (std::size_t i = 0; i < shape.size(); ++i) {
    fits = fits && (shape[i] == '9' ? is_digit(text[i]) : shape[i] == text[i]);
  }
  return fits;
}

template <typename Value>
constexpr bool is_one_of(const Value& value,
                         std::initializer_list<std::type_identity_t<Value>> choices) {
  bool found = false;
#pragma GCC unroll 32
  for (const auto& choice : choices) {
    found = found || choice == value;
  }
  return found;
}

/// Whether `word` occurs in `text` other than as part of a longer identifier.
bool contains_word(std::string_view text, std::string_view word);

/// The value of a whole number that is all of `text`.
std::optional<int> to_number(std::string_view text);

std::string lowercase(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The lines of `text`, empty ones included.
std::vector<std::string_view> lines_of(std::string_view text);

/// At most `limit` bytes of `text`, cut between characters, with "..." where it was cut.
std::string shorten(std::string_view text, std::size_t limit);

/// The length of the UTF-8 character that starts `text`, or 0 if it is not well formed.
std::size_t utf8_length(std::string_view text);

/// `text` as one word of a shell command.
std::string shell_word(std::string_view text);

/// "1 job", "2 jobs".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace wick::ci
