#pragma once

#include "ci_tools/live/deeds.h"

namespace wick::ci {

struct PullRequest {
  Address address;
  std::string repository;  ///< a clone, for a diff that the service cannot list; empty for none
  std::string config;      ///< empty for the base's
  std::string save_to;
  Wishes wishes;
};

/// Gathers a pull request's CI, and as much history as its verdicts need; judges it; and acts.
Report triage_pull(const PullRequest& request, History& history, Traffic& traffic,
                   Workers& workers);

}  // namespace wick::ci
