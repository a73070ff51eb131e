#pragma once

#include "ci_tools/triage/inquiry.h"

namespace wick::ci {

Grid grid_of(const Context& context, const std::vector<JobVerdict>& jobs);

/// Takes in a job's attempts, oldest first.
void add_attempt(std::optional<Cell>& cell, Status status, const std::string& log_id);

}  // namespace wick::ci
