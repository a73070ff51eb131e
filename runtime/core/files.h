#pragma once

#include <functional>
#include <iosfwd>
#include <string>

namespace wick {

// Both put the path in front of any Error.
void read_file(const std::string& path, const std::function<void(std::istream&)>& read);
/// Replaces the file only once all of it is written.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

}  // namespace wick
