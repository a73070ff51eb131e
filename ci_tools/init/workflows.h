// A project's GitHub workflows.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace wick::ci {

inline constexpr std::string_view kWorkflowFolder = ".github/workflows";

/// The names of those that test pull requests, apart from Wick's own. A file that cannot be read is
/// left out, with a note.
std::vector<std::string> pull_request_workflows(const std::filesystem::path& root,
                                                std::vector<std::string>& notes);

/// The list, in YAML, with which `workflow_run` matches exactly these names.
std::string workflow_filter(const std::vector<std::string>& names);

}  // namespace wick::ci
