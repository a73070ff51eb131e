// Where a source file has an operator's name, whether or not it declares the operator.
#pragma once

#include <cstddef>
#include <string_view>

#include "schema/sources/sources.h"

namespace wick::schema {

/// Comments and prose do not count.
struct Mentions {
  std::ptrdiff_t schemas = 0;  ///< strings that start with the name and a bracket
  std::ptrdiff_t names = 0;    ///< those, strings that are only the name, and bare arguments
};

/// `name` has no namespace or overload, and is found with any. Only C++ and Python have mentions.
Mentions count_mentions(SourceKind kind, std::string_view text, std::string_view name);

/// Counts the value of one string.
Mentions count_mentions(std::string_view value, std::string_view name);

}  // namespace wick::schema
