#pragma once

#include <sys/mman.h>

#include <string>

/// The path of a file that is not on any disk, for the loaders that take a path.
inline const std::string& memory_file() {
  static const auto path = "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  return path;
}
