// The result of judging a run.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ci_tools/runs/run.h"

namespace wick::ci {

/// Worst first.
enum class Verdict : std::uint8_t { Introduced, Unknown, BrokenOnBase, Flaky, Infrastructure };

constexpr std::array<std::string_view, 5> names_of(Verdict /*unused*/) {
  return {"introduced", "unknown", "broken_on_base", "flaky", "infrastructure"};
}

constexpr bool is_excuse(Verdict verdict) { return verdict > Verdict::Unknown; }

/// One fact that a verdict rests on.
struct Witness {
  std::string description;
  std::string commit;
  std::int64_t pull = 0;
  std::string job;
  std::string url;
};

/// The place in the change that a failure points to.
struct Blame {
  std::string file;
  int line = 0;      ///< 0 if only the file is known
  std::string text;  ///< that line
  std::string why;   ///< a sentence

  [[nodiscard]] std::string place() const {
    return line == 0 ? file : file + ":" + std::to_string(line);
  }
};

struct Judgement {
  Verdict verdict = Verdict::Unknown;
  std::string reason;
  std::string next_step;
  std::vector<Witness> evidence;
  std::optional<Blame> blame;
};

/// A failure of one attempt at a job, judged.
struct JudgedFailure {
  std::string job;
  int attempt = 1;
  Failure failure;
  Judgement judgement;
};

/// Failures that have one verdict and one thing to be done about them.
struct Cause {
  std::string id;
  Kind kind = Kind::Other;
  std::string summary;
  Judgement judgement;
  std::vector<std::string> jobs;
  std::vector<JudgedFailure> failures;  ///< one of each signature
};

struct JobVerdict {
  std::string name;
  Verdict verdict = Verdict::Unknown;
  Status status = Status::Failed;  ///< of its last attempt
  Obstacle obstacle = Obstacle::None;
  bool allow_failure = false;
  bool untested = false;  ///< its failure is excused, but kept the change from being tested
  std::string url;
  std::vector<std::string> causes;
};

/// A write to the service that was asked for.
struct Deed {
  std::string kind;         ///< "comment" or "rerun"
  std::string description;  ///< a sentence: what was done, would be, or why not
  bool is_done = false;
  bool has_failed = false;
  std::vector<std::string> jobs = {};
  std::string body = {};  ///< of a comment, in a dry run
};

/// How a job fared on one commit.
struct Cell {
  Status status = Status::Pending;  ///< of its last attempt
  bool was_retried = false;         ///< an earlier attempt failed
  bool is_alike = false;            ///< it shows a failure that the judged job has
  std::string log_id;
};

/// The jobs that need a verdict, against the commits around the base.
struct Grid {
  struct Column {
    std::string commit;
    Time time;
    bool is_base = false;
  };
  struct Line {
    std::string job;
    Cell own;
    std::vector<std::optional<Cell>> cells;
  };
  std::vector<Column> columns;  ///< oldest first
  std::vector<Line> lines;
};

struct Report {
  std::string repo;
  std::string commit;
  std::string base;
  std::int64_t pull = 0;
  std::size_t job_count = 0;  ///< of all jobs, passed ones too
  std::vector<Cause> causes;  ///< worst and largest first
  std::vector<JobVerdict> jobs;
  std::vector<std::string> notes;  ///< what Wick lacked, and how to supply it
  std::string author;
  std::string target;
  Time time;
  Grid grid;
  std::map<std::string, std::string> log_ids;  ///< by path
  bool may_be_incomplete = false;              ///< a look-up failed that might succeed later
  std::vector<Deed> deeds;
  std::int64_t calls = 0;  ///< made to services
};

/// What makes a report block a merge.
struct FailOn {
  std::set<Verdict> verdicts{Verdict::Introduced, Verdict::Unknown};
  bool untested = false;

  [[nodiscard]] bool blocks(const JobVerdict& job) const {
    return !job.allow_failure && (verdicts.contains(job.verdict) || (untested && job.untested));
  }
};

}  // namespace wick::ci
