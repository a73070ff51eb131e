// The results of the schema commands.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ci_tools/config/schema_settings.h"
#include "wick/schema.h"

namespace wick::ci {

/// A stretch of a file. Columns count characters.
struct Place {
  std::string file = {};
  int line = 0;
  int column = 0;
  int end_column = 0;        ///< just past it, or past its part on the first line
  std::string excerpt = {};  ///< that line, or the part of a long one around the stretch
  schema::Span marked = {};  ///< in the excerpt
};

struct SchemaDiagnostic {
  Place place = {};
  Level level = Level::Error;
  std::string rule = {};
  std::string message = {};
  std::string name = {};  ///< of the operator, if it is known
  std::optional<std::string> replacement = {};
  std::optional<std::string> fixed = {};  ///< the whole corrected schema
  std::vector<schema::Edit> edits = {};   ///< what `--fix` does to the file
};

struct DeclaredSchema {
  schema::Schema schema;
  Place place;
};

struct UnresolvedSchema {
  Place place;
  std::string name;  ///< as far as it is known, with `*` for the rest
  std::string reason;
};

struct JudgedFinding {
  schema::Finding finding;
  Level level = Level::Error;
  std::optional<Place> old_place;
  std::optional<Place> new_place;

  /// Where to send the reader: the new side, if there is one.
  [[nodiscard]] Place place() const { return new_place.value_or(old_place.value_or(Place{})); }
};

struct SchemaChange {
  std::string name = {};
  std::optional<DeclaredSchema> before = {};
  std::optional<DeclaredSchema> after = {};
  bool backward = true;
  bool forward = true;
  std::vector<JudgedFinding> findings = {};
  std::string excuse = {};  ///< "waived" or "unreleased", if a break is let through
  std::string reason = {};  ///< for that

  /// The worst of its findings.
  [[nodiscard]] Level level() const {
    return findings.empty() ? Level::Ignore
                            : std::ranges::min(findings, {}, &JudgedFinding::level).level;
  }
};

struct SchemaReport {
  bool is_comparison = false;
  std::string base;  ///< the commits of a check
  std::string head;
  std::size_t schema_count = 0;
  std::size_t fixed_count = 0;          ///< of mistakes that `--fix` has mended
  std::vector<DeclaredSchema> schemas;  ///< only in a dump
  std::vector<UnresolvedSchema> unresolved;
  std::vector<SchemaDiagnostic> diagnostics;
  std::vector<SchemaChange> changes;  ///< worst first
  std::vector<std::string> notes;

  [[nodiscard]] std::size_t diagnostics_at(Level level) const {
    return static_cast<std::size_t>(
        std::ranges::count(diagnostics, level, &SchemaDiagnostic::level));
  }
  [[nodiscard]] std::size_t changes_at(Level level) const {
    return static_cast<std::size_t>(std::ranges::count(changes, level, &SchemaChange::level));
  }
  [[nodiscard]] bool blocks() const {
    return diagnostics_at(Level::Error) + changes_at(Level::Error) > 0;
  }
};

}  // namespace wick::ci
