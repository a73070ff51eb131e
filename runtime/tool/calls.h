#pragma once

#include <string>

#include "wick/types.h"

namespace wick::tool {

/// Answers one boxed call in JSON. Whatever goes wrong is answered as an error.
std::string answer(const std::string& line, Device device);

}  // namespace wick::tool
