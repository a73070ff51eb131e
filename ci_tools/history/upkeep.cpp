#include "ci_tools/history/upkeep.h"

#include <fmt/core.h>

#include <array>

namespace wick::ci {
namespace {

struct Table {
  const char* name;
  std::string_view columns;  ///< i for an integer, t for text, b for a blob
};

/// Each after those that it refers to.
constexpr std::array<Table, 11> kTables{{{"runs", "tttittiitttt"},
                                         {"jobs", "ttitittti"},
                                         {"logs", "tb"},
                                         {"job_files", "ttiitit"},
                                         {"scans", "ttt"},
                                         {"failures", "ttittttiiiittiiitit"},
                                         {"fetched", "tti"},
                                         {"branches", "tti"},
                                         {"pulls", "titittittt"},
                                         {"marks", "tttttttti"},
                                         {"tasks", "ttbtiiitt"}}};

std::int64_t copy_table(Database& from, Database& to, const Table& table) {
  std::string places;
  for (std::size_t i = 1; i <= table.columns.size(); ++i) {
    places += fmt::format("{}${}", i == 1 ? "" : ", ", i);
  }
  const auto insert =
      fmt::format("INSERT INTO {} VALUES ({}) ON CONFLICT DO NOTHING", table.name, places);
  std::int64_t count = 0;
  std::vector<std::string> texts(table.columns.size());
  from.query(fmt::format("SELECT * FROM {}", table.name), {}, [&](Row& row) {
    std::vector<SqlValue> values;
    for (const char type : table.columns) {
      auto& text = texts[values.size()];
      if (row.next_is_null()) {
        row.text();
        values.emplace_back();
      } else if (type == 'i') {
        values.emplace_back(row.integer());
      } else {
        text = row.text();
        values.push_back(type == 'b' ? SqlValue(Blob{text}) : SqlValue(text));
      }
    }
    to.execute(insert, values);
    ++count;
  });
  return count;
}

}  // namespace

std::int64_t copy_history(Database& from, Database& to) {
  std::vector<std::int64_t> counts;
  const auto copy_all = [&] {
    to.transaction([&] {
      counts.clear();
      for (const auto& table : kTables) {
        counts.push_back(copy_table(from, to, table));
      }
      to.execute(
          "UPDATE branches SET last_time = COALESCE((SELECT MAX(run_time) FROM runs r WHERE "
          "r.repo = branches.repo AND r.branch = branches.branch), last_time)",
          {});
    });
  };
  if (from.is_read_only()) {
    copy_all();
  } else {
    from.transaction(copy_all);
  }
  if (!to.skip_locked().empty()) {  // PostgreSQL plans badly until it has seen the new rows
    to.execute("ANALYZE", {});
  }
  return counts[0];
}

bool forget_before(Database& database, Time time) {
  constexpr std::int64_t kBatch = 50;
  std::vector<std::string> runs;
  database.query("SELECT id FROM runs WHERE run_time < $1 ORDER BY run_time LIMIT $2",
                 {sql_time(time), kBatch}, [&](Row& row) { runs.push_back(row.text()); });
  database.transaction([&] {
    database.lock("forgetting");
    std::set<std::string> logs;
    for (const auto& id : runs) {
      database.query("DELETE FROM job_files WHERE run_id = $1 RETURNING log_id", {id},
                     [&](Row& row) { logs.insert(row.text()); });
      database.execute("DELETE FROM jobs WHERE run_id = $1", {id});
      database.execute("DELETE FROM runs WHERE id = $1", {id});
    }
    for (const auto& id : logs) {
      for (const auto* rows : {"failures WHERE log_id", "scans WHERE log_id", "logs WHERE id"}) {
        database.execute(fmt::format("DELETE FROM {} = $1 AND NOT EXISTS (SELECT 1 FROM job_files "
                                     "f WHERE f.log_id = $1)",
                                     rows),
                         {id});
      }
    }
    if (std::ssize(runs) < kBatch) {
      for (const auto* rows :
           {"fetched WHERE fetch_time", "pulls WHERE run_time", "branches WHERE last_time",
            "tasks WHERE state = 'failed' AND due / 1000"}) {
        database.execute(fmt::format("DELETE FROM {} < $1", rows), {sql_time(time)});
      }
    }
  });
  return std::ssize(runs) == kBatch;
}

std::vector<std::string> unmatched_logs(History& history, const PatternSet& patterns) {
  std::vector<std::string> ids;
  history.database().query(
      "SELECT f.log_id FROM branches b CROSS JOIN runs r CROSS JOIN job_files f WHERE r.repo = "
      "b.repo AND "
      "r.branch = b.branch AND r.run_time >= b.last_time - 90 * 86400 AND f.run_id = r.id AND "
      "NOT EXISTS (SELECT 1 FROM scans s WHERE s.log_id = f.log_id AND s.patterns = $1) AND "
      "EXISTS (SELECT 1 FROM scans s WHERE s.log_id = f.log_id) AND "
      "EXISTS (SELECT 1 FROM logs l WHERE l.id = f.log_id AND l.zstd IS NOT NULL) "
      "GROUP BY f.log_id ORDER BY MAX(r.run_time) DESC",
      {patterns.version()}, [&](Row& row) { ids.push_back(row.text()); });
  return ids;
}

}  // namespace wick::ci
