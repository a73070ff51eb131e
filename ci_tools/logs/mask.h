#pragma once

#include <string>
#include <string_view>

namespace wick::ci {

/// `text` without what varies between runs of the same failure: times, addresses, ports, process
/// ids, temporary and workspace folders, line numbers and measured floats. Other numbers stay,
/// and in a message that compares values, so do hashes and short decimals.
std::string mask_variable(std::string_view text);

}  // namespace wick::ci
