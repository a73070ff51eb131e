// Every schema that one side declares.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ci_tools/input/workers.h"
#include "ci_tools/schemas/scanned_file.h"

namespace wick::ci {

/// Most schemas are clean and unchanged, and keeping them parsed would cost more than parsing them
/// did. So an entry keeps what it needs to be paired, and parses its text again for the rest.
struct CatalogEntry {
  const ScannedFile* file = nullptr;
  const schema::Declaration* declaration = nullptr;
  std::string name_space = {};  ///< of its library, if that is known
  schema::OperatorName name = {};
  bool is_valid = false;
  bool is_clean = false;   ///< it has no warning either
  bool is_repeat = false;  ///< of one that is sure to be registered before it
  mutable std::shared_ptr<const schema::Analysis> parsed = {};

  [[nodiscard]] schema::Analysis analyze() const;
  /// Remembers what `analyze` gives. Not for use from several threads.
  [[nodiscard]] const schema::Analysis& analysis() const;
  /// Of a valid entry.
  [[nodiscard]] const schema::Schema& schema() const;
  [[nodiscard]] bool is_written_like(const CatalogEntry& other) const;
  [[nodiscard]] Place place() const {
    return file->place({.begin = declaration->offset, .end = declaration->offset});
  }
  [[nodiscard]] DeclaredSchema declared() const { return {.schema = schema(), .place = place()}; }
  [[nodiscard]] std::vector<SchemaDiagnostic> diagnose(const SchemaSettings& settings) const;
};

struct CatalogGap {
  const ScannedFile* file = nullptr;
  const schema::Unresolved* unresolved = nullptr;
  std::string name_space;

  [[nodiscard]] UnresolvedSchema described() const;
};

struct CatalogOptions {
  std::string revision = {};  ///< for messages
  /// What has been read or parsed for this catalog is not read or parsed again.
  const class Catalog* similar = nullptr;
  /// A file that the clone lacks is passed over if it is the same in this set.
  const FileSet* other_side = nullptr;
  /// A file that cannot be read as a whole, such as invalid YAML, is passed over.
  bool skips_broken = false;
};

class Catalog {
 public:
  /// `settings` must outlive it.
  Catalog(const FileSet& files, const SchemaSettings& settings, const Workers& workers,
          const CatalogOptions& options = {});

  [[nodiscard]] const std::vector<CatalogEntry>& entries() const { return entries_; }
  [[nodiscard]] const std::vector<CatalogGap>& gaps() const { return gaps_; }
  [[nodiscard]] bool is_empty() const { return entries_.empty() && gaps_.empty(); }
  /// Why each file that was passed over could not be read.
  [[nodiscard]] const std::vector<std::string>& unread() const { return unread_; }

  /// By key. Two catalogs hold the same object for a file that is known to be the same.
  [[nodiscard]] const std::map<std::string, std::shared_ptr<const ScannedFile>>& files() const {
    return files_;
  }

 private:
  void scan(const FileSet& files, const SchemaSettings& settings, const Workers& workers,
            const CatalogOptions& options);
  void collect(const SchemaSettings& settings);
  void analyze(const Workers& workers, const Catalog* similar);

  const SchemaSettings* settings_;
  std::map<std::string, std::shared_ptr<const ScannedFile>> files_;
  std::vector<CatalogEntry> entries_;
  std::vector<CatalogGap> gaps_;
  std::vector<std::string> unread_;
};

/// A file's text, from the disk or from git.
class FileReader {
 public:
  std::string read(const SourceFile& file);

 private:
  std::optional<Repository> repository_;
};

}  // namespace wick::ci
