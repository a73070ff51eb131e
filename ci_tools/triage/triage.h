// Gathers what judging needs from files, git and the history, and judges.
#pragma once

#include <string>

#include "ci_tools/history/history.h"
#include "ci_tools/triage/case.h"

namespace wick::ci {

struct TriageRequest {
  std::string run;
  std::string history;     ///< need not exist
  std::string repository;  ///< empty for none
  std::string config;      ///< empty to find the one that the change cannot have edited
  std::string save_to;     ///< a folder for the run and its evidence; empty for none
};

/// `history` may be null. It may be called again when more has been recorded.
Report judge_case(Case& subject, History* history, Workers& workers, const std::string& save_to);

Report triage(const TriageRequest& request, Workers& workers);

}  // namespace wick::ci
