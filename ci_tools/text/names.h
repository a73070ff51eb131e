// The spellings of enumerators in files, on the command line and in JSON.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "ci_tools/text/strings.h"

namespace wick::ci {

// An enumeration takes part by declaring `names_of(Enum)`, which returns its names in order.

template <typename Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

/// The enumerator called `name`, in any letter case.
template <typename Enum>
std::optional<Enum> from_name(std::string_view name) {
  const auto names = names_of(Enum{});
  const auto found = std::ranges::find(names, lowercase(trim(name)));
  if (found == names.end()) {
    return std::nullopt;
  }
  return static_cast<Enum>(found - names.begin());
}

/// "a, b, c", for an error message.
template <typename Enum>
std::string all_names() {
  std::string out;
  for (const std::string_view name : names_of(Enum{})) {
    out.append(out.empty() ? "" : ", ").append(name);
  }
  return out;
}

}  // namespace wick::ci
