#pragma once

#include <filesystem>

#include "runtime/generate/operators.h"

namespace wick::generate {

/// The typed API, the declarations that kernels must match, and for operator number N a function
/// `add_kernels_N` that registers its kernels. The API finds it through `wick_operator_N`.
void write_sources(const std::vector<Declared>& operators, const std::filesystem::path& folder);

/// Leaves a file that is already right alone, so that what includes it is not compiled again.
void save(const std::filesystem::path& path, const std::string& body);

}  // namespace wick::generate
