#pragma once

#include <string>
#include <string_view>

namespace wick::ci {

/// Whether a file that starts with these bytes is a step's output as CircleCI's API gives it: a
/// JSON array of objects with a "type" and a "message".
bool looks_like_circleci(std::string_view start);

/// The log that those messages make up. Throws Error if the JSON is malformed.
std::string circleci_text(std::string_view json);

}  // namespace wick::ci
