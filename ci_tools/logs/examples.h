#pragma once

#include <string>
#include <vector>

#include "ci_tools/patterns/pattern_set.h"

namespace wick::ci {

/// Runs a pattern's examples as logs, against all of `patterns`, so that one which another
/// pattern takes first fails too. Returns a message, with file and line, for each that fails.
std::vector<std::string> check_examples(const Pattern& pattern, const PatternSet& patterns);

}  // namespace wick::ci
