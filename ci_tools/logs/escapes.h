// Turns terminal output into the text that a terminal would have left on the line.
#pragma once

#include <string>
#include <string_view>

namespace wick::ci {

/// Replaces `out` with `line`, which has no carriage return, less its escape sequences, control
/// characters and overwritten text. Returns whether any of the text was red.
bool render_line(std::string_view line, std::string& out);

}  // namespace wick::ci
