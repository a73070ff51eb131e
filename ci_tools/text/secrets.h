#pragma once

#include <string>

namespace wick::ci {

/// Replaces access tokens, passwords and private keys by "***". Keeps the number of lines.
void mask_secrets(std::string& text);

}  // namespace wick::ci
