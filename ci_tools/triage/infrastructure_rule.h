#pragma once

#include "ci_tools/triage/inquiry.h"

namespace wick::ci {

/// Infrastructure, if the log shows a fault of the machine or the network, or if the same new
/// failure hit several unrelated changes at once.
std::optional<Judgement> infrastructure(Inquiry& inquiry);

}  // namespace wick::ci
