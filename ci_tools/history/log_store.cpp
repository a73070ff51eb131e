#include "ci_tools/history/log_store.h"

#include "ci_tools/text/names.h"

namespace wick::ci {

void LogStore::add(const std::string& id, const std::optional<std::string>& zstd) {
  database_->execute("INSERT INTO logs VALUES ($1, $2) ON CONFLICT DO NOTHING",
                     {id, zstd ? SqlValue(Blob{*zstd}) : SqlValue()});
}

std::optional<std::string> LogStore::content(const std::string& id) const {
  std::optional<std::string> zstd;
  database_->query("SELECT zstd FROM logs WHERE id = $1 AND zstd IS NOT NULL", {id},
                   [&](Row& row) { zstd = row.text(); });
  return zstd;
}

void LogStore::add_findings(const std::string& id, const std::string& patterns,
                            const Findings& findings) {
  if (database_->execute("INSERT INTO scans VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                         {id, patterns, findings.incomplete}) == 0) {
    return;
  }
  std::int64_t ordinal = 0;
  for (const auto& f : findings.failures) {
    database_->execute(
        "INSERT INTO failures VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, "
        "$15, $16, $17, $18, $19)",
        {id, patterns, ordinal++, name_of(f.kind), f.signature, f.fingerprint, f.pattern, f.count,
         flag(f.specific), flag(f.tentative), flag(f.loose_end), f.test, f.file, f.line,
         f.first_line, f.last_line, f.text, f.excerpt_line, f.excerpt});
  }
}

std::optional<Findings> LogStore::findings(const std::string& id,
                                           const std::string& patterns) const {
  std::optional<Findings> found;
  database_->query("SELECT incomplete FROM scans WHERE log_id = $1 AND patterns = $2",
                   {id, patterns}, [&](Row& row) { found.emplace().incomplete = row.text(); });
  if (!found) {
    return std::nullopt;
  }
  auto& failures = found->failures;
  database_->query(
      "SELECT kind, signature, fingerprint, pattern, occurrences, is_specific, is_tentative, "
      "is_loose_end, test, file, line, quoted FROM failures WHERE log_id = $1 AND patterns = $2 "
      "ORDER BY ordinal",
      {id, patterns}, [&](Row& row) {
        auto& f = failures.emplace_back();
        f.kind = from_name<Kind>(row.text()).value_or(Kind::Other);
        f.signature = row.text();
        f.fingerprint = row.text();
        f.pattern = row.text();
        f.count = static_cast<int>(row.integer());
        f.specific = row.integer() != 0;
        f.tentative = row.integer() != 0;
        f.loose_end = row.integer() != 0;
        f.test = row.text();
        f.file = row.text();
        f.line = row.integer();
        f.text = row.text();
      });
  return found;
}

Findings LogStore::earlier_findings(const std::string& id) const {
  std::string patterns;
  database_->query("SELECT patterns FROM scans WHERE log_id = $1 ORDER BY patterns LIMIT 1", {id},
                   [&](Row& row) { patterns = row.text(); });
  auto found = findings(id, patterns).value_or(Findings{});
  found.incomplete = "it was too large to keep, and the patterns have changed since";
  return found;
}

}  // namespace wick::ci
