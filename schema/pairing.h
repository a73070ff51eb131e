// Which argument of a new schema is which of the old one, as a person would see it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "wick/schema/schema.h"

namespace wick::schema {

struct Pair {
  std::optional<std::size_t> before;
  std::optional<std::size_t> after;
};

/// Pairs by name, then takes an argument in the place of one that is gone for that one, renamed.
/// Old arguments come first, in their order, then those that are only new.
std::vector<Pair> pair_arguments(const std::vector<Argument>& before,
                                 const std::vector<Argument>& after);

/// The annotations of `items`, with each set named after the place where it first occurs. Two
/// lists of arguments and returns alias in the same way if this gives the same for both.
std::vector<std::optional<Alias>> anonymous_aliases(const std::vector<const Argument*>& items);

}  // namespace wick::schema
