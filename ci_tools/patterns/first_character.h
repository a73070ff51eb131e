#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

namespace wick::ci {

/// The range of a matching line's first character after its indentation.
std::pair<std::uint8_t, std::uint8_t> first_character_range(std::string_view expression);

}  // namespace wick::ci
