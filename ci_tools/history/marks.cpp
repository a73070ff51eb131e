#include "ci_tools/history/marks.h"

#include "ci_tools/history/pulls.h"
#include "ci_tools/text/digest.h"
#include "ci_tools/text/names.h"

namespace wick::ci {

std::vector<Mark> read_marks(Database& database, const std::string& repo) {
  std::vector<Mark> marks;
  database.query(
      "SELECT id, signature, fingerprints, quoted, verdict, reason, author, mark_time FROM marks "
      "WHERE repo = $1 ORDER BY mark_time DESC, id",
      {repo}, [&](Row& row) {
        marks.push_back({.id = row.text(),
                         .repo = repo,
                         .signature = row.text(),
                         .fingerprints = row.text(),
                         .text = row.text(),
                         .kind = from_name<MarkKind>(row.text()).value_or(MarkKind::Wrong),
                         .reason = row.text(),
                         .author = row.text(),
                         .time = time_of(row.integer())});
      });
  return marks;
}

void add_mark(Database& database, Mark& mark) {
  mark.id = digest({mark.repo, mark.signature});
  database.transaction([&] {
    database.lock(mark.id);
    database.execute("DELETE FROM marks WHERE id = $1", {mark.id});
    database.execute("INSERT INTO marks VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                     {mark.id, mark.repo, mark.signature, mark.fingerprints, mark.text,
                      name_of(mark.kind), mark.reason, mark.author, sql_time(mark.time)});
    outdate_pulls_with(database, mark.repo, mark.signature);
  });
}

bool remove_mark(Database& database, const std::string& id) {
  std::string repo;
  std::string signature;
  database.transaction([&] {
    database.query("DELETE FROM marks WHERE id = $1 RETURNING repo, signature", {id},
                   [&](Row& row) {
                     repo = row.text();
                     signature = row.text();
                   });
    if (!signature.empty()) {
      outdate_pulls_with(database, repo, signature);
    }
  });
  return !signature.empty();
}

}  // namespace wick::ci
