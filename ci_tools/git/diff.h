#pragma once

#include <string>
#include <vector>

namespace wick::ci {

struct ChangedLine {
  int number = 0;  ///< in the new file; for a removed line, that of the line now in its place
  bool added = false;
  std::string text;
};

struct ChangedFile {
  std::string path;
  std::vector<ChangedLine> lines;  ///< empty if only the file's name is known
};

/// What a change does. A renamed file is there under both its names.
using Diff = std::vector<ChangedFile>;

}  // namespace wick::ci
