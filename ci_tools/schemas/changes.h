#pragma once

#include <vector>

#include "ci_tools/schemas/catalog.h"

namespace wick::ci {

/// Adds to `report` each operator that differs between the sides, and a warning for each that can
/// no longer be read. Where a declaration stands, and how it is spaced, makes no difference.
void find_changes(const Catalog& before, const Catalog& after, const SchemaSettings& settings,
                  SchemaReport& report);

/// Compares two schemas of one operator, of which one may not know its namespace.
schema::Comparison compare_versions(const schema::Schema& before, const schema::Schema& after,
                                    schema::RuleSet rules);

}  // namespace wick::ci
