// A second reading of the logs of excused jobs. A log's failures are chosen to explain it, and may
// leave out a sign of something else that went wrong. Whether such a sign matters shows only beside
// the logs of a passing run and of the excuse's witnesses.
#pragma once

#include "ci_tools/triage/case.h"
#include "ci_tools/triage/past.h"

namespace wick::ci {

/// For each attempt that `report` excuses, the first sign of trouble that its failures do not
/// account for and that those other logs lack. `past` may be null.
Leftovers find_leftovers(const Case& subject, const Report& report, Past* past, Workers& workers);

}  // namespace wick::ci
