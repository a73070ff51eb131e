#pragma once

#include "ci_tools/config/config.h"
#include "ci_tools/runs/run_folder.h"
#include "ci_tools/triage/evidence.h"

namespace wick::ci {

/// A run, with all that it is judged by apart from the history.
struct Case {
  RunFolder source;
  Evidence evidence = {};
  Config config = {};
  std::vector<std::string> notes = {};
  bool is_classified = false;  ///< its jobs have their findings
};

}  // namespace wick::ci
