// Makes one failure of the many lines that report it.
#pragma once

#include <vector>

#include "ci_tools/logs/step.h"

namespace wick::ci {

/// The most failures that are kept of one log or report.
inline constexpr std::size_t kMaxFailures = 2000;

/// Whether a failure of this kind accounts for a process that died of a signal.
bool can_kill(Kind kind);

/// Marks as superseded the summaries and symptoms that other causes, given in log order, explain.
void fold_echoes(std::vector<Candidate>& causes);

/// Merges signed failures that have the same fingerprint into the first, and counts them.
void fold_repeats(std::vector<Failure>& failures);

}  // namespace wick::ci
