// How a maintainer's mark bears on a verdict. The flake rule applies the marks of flakes.
#pragma once

#include "ci_tools/triage/inquiry.h"

namespace wick::ci {

/// A mark that excuses covers only the very failures that had been seen when it was made.
const Mark* mark_for(const Inquiry& inquiry, MarkKind kind);

/// A sentence that says who marked it, and why.
std::string cite(const Mark& mark);
Witness witness_of(const Mark& mark);

/// Broken on base, if it is marked so and the base is not known to be better.
std::optional<Judgement> marked_broken(Inquiry& inquiry);

/// Unknown, if the cause is marked as wrongly judged.
Judgement unless_marked_wrong(const Inquiry& inquiry, Judgement judgement);

}  // namespace wick::ci
