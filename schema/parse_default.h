#pragma once

#include <optional>
#include <string_view>

#include "schema/cursor.h"

namespace wick::schema {

/// Reads what follows the `=` of `argument`, whose type is already set.
Value parse_default(Cursor& in, const Argument& argument);

/// The number that PyTorch gives the dtype called `name`: 6 for "float32" or "float".
std::optional<int> dtype_number(std::string_view name);

}  // namespace wick::schema
