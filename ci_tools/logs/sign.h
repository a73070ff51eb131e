#pragma once

#include <string>
#include <string_view>

#include "ci_tools/logs/failure.h"

namespace wick::ci {

/// Sets `signature`, `fingerprint` and `specific`.
void sign(Failure& failure);

/// Marks a failure as tentative and signs it together with a digest of all that the failing
/// command printed.
/// If that is not known, the failure is like no other.
void sign_tentative(Failure& failure, std::string_view output_digest);

/// A function's qualified name, from any linker's spelling of it.
std::string plain_symbol(std::string_view symbol);

/// Masks secrets in everything of the failure that can be shown.
void mask_secrets(Failure& failure);

}  // namespace wick::ci
