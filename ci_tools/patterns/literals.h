#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wick::ci {

struct RequiredLiterals {
  /// Empty if the expression requires none.
  std::vector<std::string> any_of;
  bool ignore_case = false;
};

/// Strings of which every matching line, with a "\n" on either side, holds at least one. Of the
/// sets that would do, gives the one likely to be rarest in logs. `expression` is valid RE2.
RequiredLiterals required_literals(std::string_view expression);

}  // namespace wick::ci
