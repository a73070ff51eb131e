#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wick::ci {

/// In a literal, the start of a line after its indentation. "\n" is its end.
inline constexpr char kLineStart = '\r';

struct RequiredLiterals {
  /// Every matching line holds at least one of these. Of the sets that would do, it is the one
  /// likely to be rarest in logs. Empty if there is none.
  std::vector<std::string> any_of;
  bool ignore_case = false;
  /// Every matching line also holds this, exactly. May be empty.
  std::string needle;
};

/// `expression` is valid RE2.
RequiredLiterals required_literals(std::string_view expression);

}  // namespace wick::ci
