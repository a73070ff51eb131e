#pragma once

#include <span>
#include <string>
#include <vector>

#include "ci_tools/input/workers.h"
#include "ci_tools/logs/classify.h"

namespace wick::ci {

struct ClassifiedLog {
  std::string path;  ///< as given; for a file in a folder or archive, with its name appended
  Findings findings;
  std::string error;  ///< why it could not be read; empty if it could
};

/// Classifies files, and all that is in folders and archives, in the order given.
/// Throws only LimitError.
std::vector<ClassifiedLog> classify_all(std::span<const std::string> paths,
                                        const PatternSet& patterns, const Baseline* baseline,
                                        Workers& workers);

/// What the passing logs at `paths`, which may be folders and archives too, print.
Baseline read_baseline(std::span<const std::string> paths, const PatternSet& patterns);

}  // namespace wick::ci
