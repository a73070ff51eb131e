// What Wick writes to a service, when it is asked to.
#pragma once

#include "ci_tools/config/settings.h"
#include "ci_tools/services/service.h"
#include "ci_tools/triage/report.h"

namespace wick::ci {

struct Wishes {
  bool comment = false;
  bool rerun = false;
  bool is_dry_run = false;
};

/// Adds to the report's deeds, those that failed too.
void act(Service& service, const RemotePull& pull, const std::vector<RemoteJob>& jobs,
         const PullSettings& settings, Wishes wishes, Report& report);

}  // namespace wick::ci
