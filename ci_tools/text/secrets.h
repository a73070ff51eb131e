#pragma once

#include <string>

namespace wick::ci {

/// Replaces access tokens, passwords and private keys by "***". Keeps the number of lines.
void mask_secrets(std::string& text);

/// Like `mask_secrets`, but only for secrets within a line. No line is ever hidden whole.
void mask_tokens(std::string& text);

}  // namespace wick::ci
