#pragma once

#include <span>
#include <string_view>

namespace wick::schema {

struct Rule {
  std::string_view name;  ///< never changes
  std::string_view summary;
};

/// Every rule that a Diagnostic or a Finding can name.
std::span<const Rule> rules();

}  // namespace wick::schema
