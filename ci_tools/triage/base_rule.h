#pragma once

#include "ci_tools/triage/inquiry.h"

namespace wick::ci {

/// Broken on base, if the base fails alike or, having no result, lies in a red stretch.
std::optional<Judgement> broken_on_base(Inquiry& inquiry);

/// Introduced, if the base got past the failure or the diff explains it. Otherwise unknown, with
/// what would settle it.
Judgement introduced_or_unknown(const Inquiry& inquiry);

}  // namespace wick::ci
