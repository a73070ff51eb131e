// The two ways in which a break is let through. Its findings stay in the report, as notes.
#pragma once

#include "ci_tools/schemas/catalog.h"

namespace wick::ci {

/// Also warns of each waiver that matches no change.
void apply_waivers(const SchemaSettings& settings, SchemaReport& report);

/// Lets through what breaks no caller of the release called `name`.
void excuse_unreleased(const Catalog& release, const std::string& name,
                       const SchemaSettings& settings, SchemaReport& report);

}  // namespace wick::ci
