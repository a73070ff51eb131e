#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "ci_tools/report/safe_text.h"

namespace wick::ci {

struct TerminalStyle {
  bool colour = false;
  bool everything = false;  ///< show long lists whole, not their first few items
};

inline constexpr std::string_view kBold = "1";
inline constexpr std::string_view kFaint = "2";
inline constexpr std::string_view kRed = "1;31";
inline constexpr std::string_view kGreen = "1;32";
inline constexpr std::string_view kYellow = "1;33";
inline constexpr std::string_view kCyan = "1;36";

/// Text for a terminal, built line by line.
class Page {
 public:
  explicit Page(TerminalStyle style) : style_(style) {}

  [[nodiscard]] std::string paint(std::string_view code, std::string_view text) const {
    return style_.colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, printable(text))
                         : printable(text);
  }

  /// How many of `count` items to show, where `usual` is enough for most readers.
  [[nodiscard]] std::size_t shown(std::size_t count, std::size_t usual) const {
    return style_.everything || count <= usual + 1 ? count : usual;
  }

  [[nodiscard]] bool shows_everything() const { return style_.everything; }

  void line(const std::string& text) { text_ += text + "\n"; }

  void field(std::string_view name, std::string_view value) {
    line("    " + paint(kFaint, fmt::format("{:<9}", name)) + " " + printable(value));
  }

  void list(std::string_view name, const std::vector<std::string>& items, std::size_t usual) {
    const auto count = shown(items.size(), usual);
    for (std::size_t i = 0; i < count; ++i) {
      field(i == 0 ? name : "", items[i]);
    }
    if (count < items.size()) {
      field("", fmt::format("and {} more (--all lists them)", items.size() - count));
    }
  }

  std::string take() { return std::move(text_); }

 private:
  TerminalStyle style_;
  std::string text_;
};

}  // namespace wick::ci
