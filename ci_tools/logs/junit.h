#pragma once

#include <string_view>

#include "ci_tools/logs/failure.h"

namespace wick::ci {

/// Whether a file that starts with these bytes is a JUnit XML report.
bool looks_like_junit(std::string_view start);

/// The failed test cases of a report. Throws Error if it is not well formed.
Findings read_junit(std::string_view xml);

/// Adds a job's test report to what its log shows.
void merge_report(Findings& log, Findings report);

}  // namespace wick::ci
