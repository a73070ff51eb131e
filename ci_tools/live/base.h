// Finding what a pull request was tested against.
#pragma once

#include "ci_tools/live/collector.h"

namespace wick::ci {

struct Base {
  std::string commit;   ///< empty if it could not be found
  std::string problem;  ///< why not
  std::vector<std::string> jobs_with_another;
};

/// The commit that most logs say the head was merged into; or else the merge base.
Base find_base(Collector& collector, const RemotePull& pull, Gathered& gathered);

/// The commits of a branch that are nearest to `base`, nearest first, leaving it out. `line` is
/// newest first.
std::vector<RemoteCommit> around(const std::vector<RemoteCommit>& line, const std::string& base);

}  // namespace wick::ci
