// What `wick init` writes. The workflows are those in examples/ci, fitted to the project.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wick::ci {

struct StartRequest {
  std::filesystem::path folder;  ///< anywhere in the repository
  std::string ci;                ///< github, gitlab or none; if empty, the one that is in use
  std::string action;            ///< as a workflow's `uses` has it; may be empty
};

struct StartingFile {
  std::filesystem::path path;
  std::string text;
  std::string next_step = {};  ///< what is left for the user to do
};

struct Start {
  std::vector<StartingFile> files;
  std::vector<std::string> notes;
};

/// Looks at the project, and writes nothing.
Start plan_start(const StartRequest& request);

/// False if something is at its path and is kept. A link is replaced, and never followed.
bool write_starting_file(const StartingFile& file, bool replace);

}  // namespace wick::ci
