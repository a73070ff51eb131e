#include "ci_tools/logs/mask.h"

#include <utility>

#include "ci_tools/text/paths.h"
#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

bool compares_values(std::string_view text) {
  const auto lower = lowercase(text);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"expect", "actual", "want", " == ", " != ", "equal",
                                              "left:", "mismatch", "assert ", "got ", "coverage"},
      [&](std::string_view word) { return contains(lower, word); });
}

bool is_unit(std::string_view word) {
  return is_one_of(word,
                   {"s",      "ms",      "us",   "ns",     "m",   "h",    "sec",     "secs",
                    "second", "seconds", "msec", "millis", "min", "mins", "minutes", "milliseconds",
                    "nanos",  "KB",      "kB",   "MB",     "GB",  "KiB",  "MiB",     "GiB"});
}

/// Words after which a number identifies something of this run.
bool names_instance(std::string_view word) {
  return is_one_of(word, {"pid", "tid", "process", "thread", "goroutine", "port", "line", "column",
                          "col", "seed", "worker", "attempt", "fd", "pool", "gw", "rank"});
}

bool is_uuid(std::string_view text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return text.size() >= kShape.size() &&
         std::equal(kShape.begin(), kShape.end(), text.begin(),
                    [](char want, char c) { return want == 'x' ? is_hex(c) : c == want; });
}

/// The length of "Mar  3 10:00:01", with or without a weekday before it, at the start of `text`.
std::size_t c_date_length(std::string_view text) {
  for (const std::size_t at : {7U, 6U, 11U, 10U}) {
    if (text.size() > at && text[3] == ' ' && is_letter(text[0]) && is_digit(text[at - 2]) &&
        text[at - 1] == ' ' && has_shape(text.substr(at), "99:99:99")) {
      return at + 8;
    }
  }
  return 0;
}

/// Hashes, and names in which letters and digits alternate as no person would write them.
bool looks_generated(std::string_view word) {
  int changes = 0;
  for (std::size_t i = 1; i < word.size(); ++i) {
    changes += is_digit(word[i]) != is_digit(word[i - 1]) ? 1 : 0;
  }
  return word.size() >= 7 && changes >= (std::ranges::all_of(word, is_hex) ? 1 : 3);
}

class Masker {
 public:
  explicit Masker(std::string_view text) : rest_(text), comparing_(compares_values(text)) {}

  std::string mask() {
    while (!rest_.empty()) {
      const char c = rest_.front();
      if (starts_path()) {
        path();
      } else if (is_alnum(c)) {
        word();
      } else if (is_space(c)) {
        rest_.remove_prefix(indentation(rest_));
        out_ += ' ';
      } else if (consume(rest_, "‘") || consume(rest_, "’") || consume(rest_, "`")) {
        out_ += '\'';
      } else if (const auto length = utf8_length(rest_); length != 0) {
        keep(length);
      } else {
        rest_.remove_prefix(1);
      }
    }
    return std::string(trim(out_));
  }

 private:
  void keep(std::size_t length) {
    out_.append(rest_.substr(0, length));
    rest_.remove_prefix(length);
  }

  void hide(std::size_t length) {
    out_ += '#';
    rest_.remove_prefix(length);
  }

  [[nodiscard]] bool starts_path() const {
    const bool absolute = (rest_.starts_with('/') && !rest_.starts_with("//")) ||
                          (rest_.size() > 2 && rest_[1] == ':' && rest_[2] == '\\');
    return absolute && !in_path_ &&
           (out_.empty() || !(is_alnum(out_.back()) || is_one_of(out_.back(), {'/', '.', '#'})) ||
            out_.ends_with("file://"));
  }

  void path() {
    const auto length =
        2 + run_length(rest_, 2, [](char c) {
          return c > ' ' && !is_one_of(c, {'\'', '"', ':', ',', ')', '(', ']', '>'});
        });
    const auto portable = portable_path(rest_.substr(0, length));
    rest_.remove_prefix(std::min(length, rest_.size()));
    const auto after = std::exchange(rest_, portable);
    out_ += '/';
    in_path_ = true;
    while (!rest_.empty()) {
      is_alnum(rest_.front()) ? word() : keep(1);
    }
    in_path_ = false;
    rest_ = after;
  }

  void word() {
    const auto text = rest_.substr(0, run_length(rest_, 0, is_alnum));
    if (is_uuid(rest_)) {
      hide(36);
    } else if (text.starts_with("0x")) {
      comparing_&& text.size() < 12 && previous_ != "at" ? keep(text.size()) : hide(text.size());
    } else if ((text.starts_with("tmp") && text.size() >= 9) ||
               (out_.ends_with('@') && text.size() >= 6 && std::ranges::all_of(text, is_hex))) {
      hide(text.size());
    } else if (const auto date = c_date_length(rest_); date != 0) {
      hide(date);
    } else if (const auto length = is_digit(text[0]) ? variable_number() : 0; length != 0) {
      // Of a compared float, only the fraction is taken to be measured.
      const auto number = rest_.substr(0, length);
      const bool is_float = std::ranges::count(number, '.') == 1 && is_digit(number.back()) &&
                            !contains(number, "e") && !contains(number, ":");
      const auto whole = comparing_ && is_float ? number.find('.') : 0;
      keep(whole);
      hide(length - whole);
    } else {
      !comparing_&& looks_generated(text) ? hide(text.size()) : keep(text.size());
    }
    previous_ = lowercase(text.substr(0, 12));
  }

  /// The length of the number at the front if it is of a kind that varies, or else 0.
  [[nodiscard]] std::size_t variable_number() const {
    if (is_moment()) {
      return run_length(rest_, 0,
                        [](char c) { return is_digit(c) || contains("-/:.TZ", {&c, 1}); });
    }
    const auto whole = run_length(rest_, 0, is_digit);
    auto length = whole;
    int dots = 0;
    for (; has_shape(rest_.substr(length), ".9"); ++dots) {
      length += 1 + run_length(rest_, length + 1, is_digit);
    }
    const auto after = rest_.substr(length);
    if (dots == 3) {  // an IP address
      return !comparing_ || after.starts_with(':') ? length : 0;
    }
    if (dots == 1 && (has_shape(after, "e-9") || has_shape(after, "e+9"))) {
      return length + 2 + run_length(after, 2, is_digit);
    }
    if (const auto unit = unit_length(after); unit != 0) {
      return length + unit;
    }
    if (dots > 1 || (out_.size() > 1 && has_shape(out_.substr(out_.size() - 2), "9.")) ||
        (!after.empty() && is_letter(after[0]))) {
      return 0;  // a version, or the start of a word
    }
    if (dots == 1) {
      const auto decimals = length - whole - 1;
      return decimals > (comparing_ ? 2U : 1U) ? length : 0;
    }
    return is_identifier(whole) ? length : 0;
  }

  /// Whether a time of day or a date is at the front. A date alone may be a compared value.
  [[nodiscard]] bool is_moment() const {
    const bool is_date = has_shape(rest_, "9999-99-99") || has_shape(rest_, "9999/99/99");
    return (is_date && (!comparing_ || (rest_.size() > 13 && rest_[13] == ':'))) ||
           has_shape(rest_, "99:99:99") || has_shape(rest_, "9:99:99");
  }

  /// The length of a unit of measurement at the start of `text`, with any space before it.
  [[nodiscard]] std::size_t unit_length(std::string_view text) const {
    const std::size_t space = text.starts_with(' ') ? 1 : 0;
    const auto unit = text.substr(space, run_length(text, space, is_letter));
    // A digit may follow only within a time such as "1m30s".
    const bool ends =
        !has_shape(text.substr(space + unit.size()), "9") || unit == "m" || unit == "h";
    return is_unit(unit) && ends && !(comparing_ && unit.ends_with('B')) ? space + unit.size() : 0;
  }

  /// Whether the whole number at the front identifies a moment, an object, a process or a place.
  [[nodiscard]] bool is_identifier(std::size_t digits) const {
    const bool is_time_since_2017 = digits == 10 && rest_[0] == '1' && rest_[1] >= '5';
    const bool is_compared_place =
        comparing_ && is_one_of<std::string_view>(previous_, {"line", "column", "col"});
    return digits >= 13 || is_time_since_2017 || is_position() ||
           (rest_.substr(digits).starts_with("==") && out_.ends_with("==")) ||
           (names_instance(previous_) && !is_compared_place && !out_.ends_with(", "));
  }

  /// Whether a number here follows a file or a host, as its line, column or port.
  [[nodiscard]] bool is_position() const {
    if (out_.ends_with("#,") || out_.ends_with("#', ")) {  // "a.cpp(12,3)", "('10.0.0.1', 80)"
      return true;
    }
    if (!out_.ends_with(':') && !out_.ends_with('(')) {
      return false;
    }
    std::string_view before = out_;
    before.remove_suffix(1);
    before.remove_prefix(before.find_last_of(" ({,") + 1);
    if (out_.ends_with('(')) {
      const auto dot = before.rfind('.');
      return dot != npos && is_one_of(before.substr(dot + 1), {"c", "cc", "cpp", "cu", "h", "cs"});
    }
    return !before.ends_with('"') && !before.ends_with('\'') &&
           (before.find_first_of("./#]") != npos || before.ends_with("localhost"));
  }

  std::string_view rest_;
  std::string out_;
  std::string previous_;
  bool comparing_;
  bool in_path_ = false;
};

}  // namespace

std::string mask_variable(std::string_view text) { return Masker(text).mask(); }

}  // namespace wick::ci
