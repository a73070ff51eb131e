#pragma once

#include <optional>

#include "wick/schema/schema.h"

namespace wick::schema {

/// The schema that PyTorch's code generator gives an overload which `original` lists under
/// `autogen:`. That is its out or its functional form or, in Wick's runtime, its in-place form.
/// Nothing if it has no such form.
std::optional<Schema> generated_overload(const Schema& original, const OperatorName& name);

}  // namespace wick::schema
