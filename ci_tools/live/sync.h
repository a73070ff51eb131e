#pragma once

#include "ci_tools/live/collector.h"

namespace wick::ci {

struct SyncRequest {
  Address address;
  std::string branch;  ///< empty for the default one
  std::string config;  ///< empty for the branch's
  int days = 0;        ///< 0 for `flake_days`
};

struct Synced {
  std::string branch;
  Collector::Progress progress;
  std::vector<std::string> notes;
};

/// Records a branch's recent commits, newest first, leaving out those that the history has.
Synced sync_branch(const SyncRequest& request, History& history, Traffic& traffic,
                   Workers& workers);

}  // namespace wick::ci
