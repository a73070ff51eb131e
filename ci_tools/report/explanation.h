#pragma once

#include <string>

#include "ci_tools/logs/classify.h"

namespace wick::ci {

/// Says which pattern took which line of a log, why the first failure won and why other lines
/// lost. With a `line` other than 0, says that of this line alone, with all patterns that match it.
std::string explain_log(const ByteSource& source, const PatternSet& patterns,
                        const Baseline* baseline, LineNumber line);

}  // namespace wick::ci
