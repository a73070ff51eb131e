#pragma once

#include <string_view>

namespace wick::ci {

/// A file that the build has put into the executable; empty if it has not.
std::string_view embedded_file(std::string_view name);

}  // namespace wick::ci
