#pragma once

#include <string>
#include <vector>

#include "ci_tools/triage/report.h"

namespace wick::ci {

/// One line that says what a failure is.
std::string summarize(const Failure& failure);

/// Groups failures into causes, worst and largest first. Each cause has one verdict.
std::vector<Cause> group_by_cause(std::vector<JudgedFailure> failures);

}  // namespace wick::ci
