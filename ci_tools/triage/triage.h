// Gathers what judging needs from files, git and the history, and judges.
#pragma once

#include <string>

#include "ci_tools/input/workers.h"
#include "ci_tools/triage/report.h"

namespace wick::ci {

struct TriageRequest {
  std::string run;
  std::string history;     ///< need not exist
  std::string repository;  ///< empty for none
  std::string config;      ///< empty to find the one that the change cannot have edited
};

Report triage(const TriageRequest& request, Workers& workers);

}  // namespace wick::ci
