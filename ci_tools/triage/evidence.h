#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ci_tools/git/diff.h"
#include "ci_tools/runs/run.h"

namespace wick::ci {

/// All that judging knows besides the run itself.
struct Evidence {
  /// Recorded runs, oldest first, each with a time. Those that can be witnesses have the jobs
  /// that the run has too; the others only place commits.
  std::vector<Run> history;
  /// From git: commits of the target branch, each followed by its first parent.
  std::vector<std::vector<std::string>> first_parents;
  /// Absent if it is not known what the change touches.
  std::optional<Diff> diff;
};

}  // namespace wick::ci
