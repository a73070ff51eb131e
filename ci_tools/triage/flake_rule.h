#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ci_tools/triage/inquiry.h"

namespace wick::ci {

/// The chance of `failures` or more in `trials`, each failing with probability `rate`.
double binomial_tail(int failures, int trials, double rate);

/// Decides whether a failure is a flake. Keeps what it has counted, for the run's other failures.
class FlakeRule {
 public:
  explicit FlakeRule(Context& context) : context_(&context) {}

  /// Flaky, if the job or the test passed on another attempt of this commit.
  std::optional<Judgement> by_own_attempts(Inquiry& inquiry);

  /// Flaky, if wick.toml lists it or independent runs have shown it to be.
  std::optional<Judgement> by_record(Inquiry& inquiry);

  /// Whether the base's one failure may be a flake that hides a regression in the same test.
  bool base_may_have_flaked(Inquiry& inquiry);

  /// How a failure has behaved lately in one family of jobs.
  struct Record {
    std::vector<Witness> sightings;  ///< one for each independent source
    int failures = 0;
    int trials = 0;
    std::int64_t seconds = 0;  ///< spent on the attempts that failed
    std::vector<Time> times;   ///< of each of those

    void add(const Outcome& outcome, const Run& run);
  };

  const Record& record(const Family& family, const Failure& failure);

 private:
  /// Over all the jobs that are known to run a test.
  struct Spread {
    Record here;
    Record elsewhere;
  };

  const Spread& spread(const Failure& failure);
  [[nodiscard]] bool has_rate(const Record& past) const;
  /// Keeps a failure that is not excused from being blamed on the change, if it has flaked
  /// elsewhere and fails no more often here.
  void allow_for_flake(Inquiry& inquiry, const char* next_step);
  void count_commits(const Family& family, const Failure& failure, Record& record);
  void count_pulls(const Family& family, const Failure& failure, Record& record);
  [[nodiscard]] bool is_recent(const Run& run) const;
  std::string implausibility(const Inquiry& inquiry);
  bool lapses(Inquiry& inquiry);

  Context* context_;
  std::map<std::pair<std::string, std::string>, Record> records_;
  std::map<std::string, Spread> spreads_;  ///< by fingerprint
};

}  // namespace wick::ci
