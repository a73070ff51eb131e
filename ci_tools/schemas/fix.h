#pragma once

#include <cstddef>

#include "ci_tools/schemas/catalog.h"

namespace wick::ci {

/// Makes the diagnostics' edits in the catalog's files, and changes no other byte. A file is
/// replaced whole or not at all. Returns how many mistakes that mends.
std::size_t apply_fixes(const Catalog& catalog, const std::vector<SchemaDiagnostic>& diagnostics);

}  // namespace wick::ci
