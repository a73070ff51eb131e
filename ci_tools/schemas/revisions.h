// The two sides of a check: which commits they are, and which files and settings each has.
#pragma once

#include <string>

#include "ci_tools/schemas/file_set.h"

namespace wick::ci {

/// A commit, or the work tree.
class Revision {
 public:
  /// An empty name is the work tree, or HEAD if there is none. `role` is for errors.
  Revision(const Repository& repository, const std::string& name, const std::string& role);

  /// Empty for the work tree.
  [[nodiscard]] const std::string& commit() const { return commit_; }

  /// From its wick.toml, if it has one.
  [[nodiscard]] std::optional<SchemaSettings> settings() const;
  [[nodiscard]] FileSet files(const SchemaSettings& settings) const;

  /// The commit that `name` asks to compare this with. Empty before the first commit.
  [[nodiscard]] std::string base(const std::string& name) const;

 private:
  const Repository* repository_;
  std::string commit_;
};

/// An earlier commit, and how to read it.
struct OldSide {
  SchemaSettings settings;
  FileSet files;
};

/// A change may rename a folder, a wrapper or a namespace together with its setting, so the old
/// side is read with its own settings as well as the head's. A file that the head still has and no
/// longer covers is left out. With `is_given`, `settings` are from the command line, and final.
OldSide old_side(const Repository& repository, const std::string& commit, const Revision& head,
                 const SchemaSettings& settings, bool is_given);

}  // namespace wick::ci
