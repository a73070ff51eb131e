#pragma once

#include <cstdlib>
#include <string>

namespace wick::ci {

/// The value of an environment variable; empty if it is not set.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): Wick never sets one
  return value != nullptr ? value : "";
}

}  // namespace wick::ci
