#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ci_tools/input/reader.h"

namespace wick::ci {

/// A new folder, which goes with the last copy of the pointer.
std::shared_ptr<std::filesystem::path> make_temporary_folder();

/// Makes the folders above it too. Throws Error if it cannot.
void write_file(const std::filesystem::path& path, std::string_view bytes,
                std::ios::openmode mode = std::ios::trunc);

/// Files under one root: a real folder, or an archive that is unpacked for as long as this lives.
class Folder {
 public:
  explicit Folder(std::filesystem::path root) : root_(std::move(root)) {}

  /// Unpacks the archive that `reader` has open. Members are stored under numbers, not under
  /// their names, so no name can place a file anywhere.
  explicit Folder(Reader& reader);

  /// All regular files, hidden ones aside, by name. Names are relative and use "/".
  [[nodiscard]] std::vector<InputFile> files() const;

  [[nodiscard]] bool has(const std::string& name) const;

  /// The file called `name`, which need not exist. Throws Error if the name, or a link on the
  /// way, leads out of the folder.
  [[nodiscard]] InputFile file(const std::string& name) const;

 private:
  std::filesystem::path root_;
  std::shared_ptr<std::filesystem::path> unpacked_;
  std::map<std::string, InputFile> members_;
};

}  // namespace wick::ci
