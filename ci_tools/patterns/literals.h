// What can be known of a line before an expression is run on it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace wick::ci {

/// Lower-case strings of which every matching line holds at least one; none if there are no such.
std::vector<std::string> required_literals(std::string_view expression);

/// The range of a matching line's first character after its indentation.
std::pair<std::uint8_t, std::uint8_t> first_character_range(std::string_view expression);

}  // namespace wick::ci
