#pragma once

#include <string>
#include <vector>

#include "ci_tools/schemas/file_set.h"
#include "ci_tools/schemas/report.h"

namespace wick::ci {

/// A file that has been read for schemas. Its text is kept only if it has any.
class ScannedFile {
 public:
  /// Throws Error, with the place, if the file as a whole cannot be read. `revision` is for that.
  ScannedFile(SourceFile file, std::string text, const SchemaSettings& settings,
              const std::string& revision);

  [[nodiscard]] const SourceFile& source() const { return source_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const schema::Findings& findings() const { return findings_; }

  [[nodiscard]] Place place(schema::Span span) const;
  /// Where a part of a declaration's text was written or, failing that, the declaration.
  [[nodiscard]] Place place(const schema::Declaration& declaration, schema::Span part) const;

 private:
  void index_lines();

  SourceFile source_;
  std::string text_;
  schema::Findings findings_;
  std::vector<std::size_t> line_starts_;
  std::vector<std::size_t> continuations_;  ///< the bytes that do not start a character
};

}  // namespace wick::ci
