#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "ci_tools/runs/run.h"

namespace wick::ci {

/// The jobs that share out the same work as one job.
struct Family {
  std::string name;
  std::string job;
};

inline Family family_of(const std::string& job) {
  return {.name = shard_of(job).family, .job = job};
}

/// How one family of jobs fared with one failure, in the runs of one commit.
struct Outcome {
  /// How many times it fails there, over all shards, re-runs that cleared it aside.
  int count = 0;
  /// A job showed it, and passed on another attempt.
  bool flaked = false;
  /// Every shard got past the point without it.
  bool clear = false;
  /// Besides, every shard passed.
  bool passed = false;
  /// The same test fails there, but with another message.
  bool fails_otherwise = false;
  /// An attempt that failed, and whose log could not be read.
  const Job* unread = nullptr;
  std::int64_t seconds = 0;  ///< spent on the attempts that showed it
  int failed_attempts = 0;   ///< the attempts that showed it
  const Job* job = nullptr;  ///< the attempt that best shows all this; null if the job never ran

  [[nodiscard]] bool has_result() const { return count > 0 || clear; }
  /// It may have failed there or not, so nothing may be inferred across this commit.
  [[nodiscard]] bool is_lost() const { return !has_result() && unread != nullptr; }
  /// The chances that the failure had to occur.
  [[nodiscard]] int trials() const { return failed_attempts + (flaked || clear ? 1 : 0); }
};

/// Finds outcomes quickly, by indexing each run's jobs when it is first asked about.
class Outcomes {
 public:
  Outcome of(std::span<const Run* const> runs, const Family& family, const Failure& failure);
  Outcome of(const Run& run, const Family& family, const Failure& failure);

 private:
  struct Attempt {
    const Job* job;
    int shards;
    std::unordered_map<std::string_view, int> counts;  ///< by fingerprint
  };

  const std::vector<Attempt>& attempts(const Run& run, const Family& family);

  std::unordered_map<const Run*, std::map<std::string, std::vector<Attempt>>> index_;
};

}  // namespace wick::ci
