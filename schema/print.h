#pragma once

#include <string>

#include "wick/schema/schema.h"

namespace wick::schema {

/// An argument's type as declared, with its size and annotations: "Tensor(a!)[2]".
std::string declared_type(const Argument& argument);

/// As one would write it after the `=`.
std::string declared_value(const Value& value);

}  // namespace wick::schema
