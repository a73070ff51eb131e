// What the repository knows about the change that a run tests.
#pragma once

#include <string>
#include <vector>

#include "ci_tools/config/config.h"
#include "ci_tools/git/repository.h"
#include "ci_tools/triage/evidence.h"

namespace wick::ci {

/// Fills in the run's commit and base where it names none, and the evidence's diff and ancestry.
void read_change(const Repository& repository, Run& run, Evidence& evidence);

/// The settings as they are without the change, so that it cannot excuse itself: the base's
/// wick.toml if git has it, else the work tree's if the change leaves that alone, else the
/// defaults. Says in `notes` when a file is passed over.
Config base_config(const std::string& repository, const Run& run, const Evidence& evidence,
                   std::vector<std::string>& notes);

}  // namespace wick::ci
